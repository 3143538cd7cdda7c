package client

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/app/api"
)

// mostSearched is how many objects of a kind are read that match a part of an id.
const mostSearched = 50

var partOfID = regexp.MustCompile(`^[0-9a-f][0-9a-f-]{3,35}$`)

type object struct {
	kind *kind
	id   string
}

// find returns the one object of these kinds with this id, or whose id ends in these eight digits or begins so.
func (c *call) find(ctx context.Context, text string, among ...*kind) (object, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	var found []object
	var err error
	if id, notWhole := uuid.Parse(text); notWhole == nil {
		found, err = c.identify(ctx, id.String())
	} else if partOfID.MatchString(text) {
		found, err = c.search(ctx, text, among)
	} else {
		err = fmt.Errorf("%q is not an id; give its last eight digits, as `rungraph list` shows them, or four or more of its first", text)
	}
	if err != nil {
		return object{}, err
	}
	found = slices.DeleteFunc(found, func(o object) bool { return !slices.Contains(among, o.kind) })
	var names []string
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		for _, k := range among {
			names = append(names, k.noun)
		}
		return object{}, fmt.Errorf("no %s has the id %s; see `rungraph list %ss`", strings.Join(names, " or "), text, names[0])
	}
	for _, o := range found[:min(len(found), 5)] {
		names = append(names, o.kind.noun+" "+o.id)
	}
	return object{}, fmt.Errorf("%s could be %s; give more of the id", text, strings.Join(names, ", or "))
}

func (c *call) identify(ctx context.Context, id string) (found []object, _ error) {
	is, err := api.Identify(ctx, c.api, id)
	if err != nil {
		return nil, err
	}
	for k, known := range map[*kind]string{runs: string(is.Run.State), rollouts: is.Rollout.Id, calls: is.Invocation.Id, leases: is.Lease.Id, proposals: is.Proposal.Id} {
		if known != "" {
			found = append(found, object{k, id})
		}
	}
	return found, nil
}

func (c *call) search(ctx context.Context, part string, among []*kind) (found []object, _ error) {
	for _, k := range among {
		rows, err := k.list(ctx, c.api, listing{most: mostSearched, match: part})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if short(row.id) == part || strings.HasPrefix(row.id, part) {
				found = append(found, object{k, row.id})
			}
		}
	}
	return found, nil
}
