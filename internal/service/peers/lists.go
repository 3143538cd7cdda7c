package peers

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const (
	// eachAtOnce bounds the forms of Each's operation, each of which the gateway plans and keeps.
	eachAtOnce = 32
	pageSize   = 200
)

// Each asks, as the service, for the objects that a root field gives for some ids. Those that are gone are left out.
func Each[T any](ctx context.Context, c *Client, tenant, field, fields string, ids []string) (found []*T, _ error) {
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), eachAtOnce) {
		var declared, asked strings.Builder
		variables := Variables{}
		for i, id := range chunk {
			variables[fmt.Sprint("v", i)] = id
			fmt.Fprintf(&declared, "$v%d: ID! ", i)
			fmt.Fprintf(&asked, "v%d: %s(id: $v%[1]d) { %[3]s } ", i, field, fields)
		}
		var answer map[string]*T
		if err := c.AskAsService(ctx, tenant, fmt.Sprintf("query Each(%s) { %s}", &declared, &asked), variables, &answer); err != nil {
			return nil, err
		}
		for i := range chunk {
			if object := answer[fmt.Sprint("v", i)]; object != nil {
				found = append(found, object)
			}
		}
	}
	return found, nil
}

// Page asks, as the service, for the page of a list that follows a cursor. Both cursors are empty at the list's ends.
func Page[T any](ctx context.Context, c *Client, tenant, field, arguments, fields, after string) (nodes []*T, next string, _ error) {
	var answer struct {
		List struct {
			Nodes    []*T
			PageInfo struct {
				HasNextPage bool
				EndCursor   string
			}
		}
	}
	variables := Variables{}
	if after != "" {
		variables["after"] = after
	}
	query := fmt.Sprintf("query Page($after: String) { list: %s(first: %d, after: $after %s) { nodes { %s } pageInfo { hasNextPage endCursor } } }", field, pageSize, arguments, fields)
	err := c.AskAsService(ctx, tenant, query, variables, &answer)
	if answer.List.PageInfo.HasNextPage {
		next = answer.List.PageInfo.EndCursor
	}
	return answer.List.Nodes, next, err
}
