package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/Khan/genqlient/graphql"
	"github.com/spf13/cobra"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/internal/kernel/textfile"
)

func queryCommand() *cobra.Command {
	var pairs []string
	var operation string
	command := define(&cobra.Command{
		Use:     "query [FILE]",
		Short:   "Send a GraphQL query or mutation, from a file or standard input",
		Example: "  rungraph query graph/questions.graphql --operation Waiting --var project=checkout",
	}, 0, 1, func(ctx context.Context, c *call) (err error) {
		var text []byte
		if len(c.args) == 1 && c.args[0] != "-" {
			text, err = textfile.Read(c.args[0])
		} else {
			text, err = io.ReadAll(c.stdin)
		}
		if err != nil {
			return err
		}
		request, err := requestOf(string(text), operation, pairs)
		if err != nil {
			return err
		}
		response, err := c.api.Send(ctx, request)
		if err != nil {
			return err
		}
		return cmp.Or(c.out.JSON(response), response.Err())
	})
	command.Flags().StringArrayVar(&pairs, "var", nil, "a variable as `NAME=VALUE`: JSON for a number, truth value, list or input, and otherwise text; repeats")
	command.Flags().StringVar(&operation, "operation", "", "the `NAME` of the operation, if the file has several")
	return command
}

func requestOf(text, name string, pairs []string) (*graphql.Request, error) {
	document, err := parser.ParseQuery(&ast.Source{Input: text})
	if err != nil {
		return nil, err
	}
	operation := document.Operations.ForName(name)
	if operation == nil {
		return nil, fmt.Errorf("the document has %d operations; name one of them with --operation", len(document.Operations))
	}
	variables := map[string]any{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		definition := operation.VariableDefinitions.ForName(key)
		if !ok || definition == nil {
			return nil, fmt.Errorf("--var takes NAME=VALUE, and the operation must have a variable $%s", key)
		}
		variables[key] = value
		// So an id of digits stays text.
		if named := definition.Type.NamedType; named != "String" && named != "ID" && json.Valid([]byte(value)) {
			variables[key] = json.RawMessage(value)
		}
	}
	return &graphql.Request{Query: text, OpName: operation.Name, Variables: variables}, nil
}
