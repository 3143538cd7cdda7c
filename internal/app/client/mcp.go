package client

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Khan/genqlient/graphql"
	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/service/mcpproxy"
)

func mcpCommand() *cobra.Command {
	command := &cobra.Command{Use: "mcp", Short: "Put an MCP server's calls through rungraph"}
	command.AddCommand(proxyCommand(), importCommand())
	return command
}

func (c *call) gate() mcpproxy.Gate {
	return mcpproxy.Gate{Server: c.args[0], URL: c.api.URL, Ask: func(ctx context.Context, query string, variables map[string]any) (json.RawMessage, error) {
		// Each of the gate's commands has a key, or changes nothing when it is repeated.
		return api.Briefly(ctx, func() (json.RawMessage, error) {
			response, err := c.api.Send(ctx, &graphql.Request{Query: query, Variables: variables})
			if err != nil {
				return nil, err
			}
			if len(response.Errors) > 0 {
				return nil, response.Err()
			}
			return response.Data, nil
		})
	}}
}

// mcpServer starts the command that follows the server's name, without the caller's token.
func (c *call) mcpServer() mcpproxy.Dial {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "RUNGRAPH_") })
	return mcpproxy.Command(c.args[1:], env, c.stderr)
}

func proxyCommand() *cobra.Command {
	var project string
	wait := api.Seconds(mcpproxy.DefaultWait / time.Second)
	command := define(&cobra.Command{
		Use:     "proxy SERVER -- CMD...",
		Short:   "Be an MCP server on standard input and output, in front of the one that CMD starts",
		Example: "  rungraph mcp proxy files -- npx -y @modelcontextprotocol/server-filesystem /srv/data",
	}, 2, -1, func(ctx context.Context, c *call) error {
		gate := c.gate()
		gate.Project, gate.Wait = project, wait.Duration()
		if gate.Run = variable(runVariable); gate.Run != "" {
			run, err := api.ProjectOfRun(ctx, api.Brief{Client: c.api}, gate.Run)
			if err != nil {
				return err
			}
			gate.Project, gate.Attempt, gate.Fence = run.Run.Project.Id, variable(attemptVariable), variable(fenceVariable)
		}
		if gate.Project == "" {
			return errors.New("outside `rungraph run`, --project is required")
		}
		return mcpproxy.ServeStdio(ctx, gate, c.mcpServer(), c.stdin, c.stdout)
	})
	command.Flags().StringVar(&project, "project", "", "the `PROJECT` of the calls; inside a run it is the run's")
	command.Flags().Var(&wait, "wait", "how long a call waits for approval before it answers that it still does")
	return command
}

func importCommand() *cobra.Command {
	var upstream string
	command := define(&cobra.Command{
		Use:     "import SERVER (-- CMD... | --upstream URL)",
		Short:   "List an MCP server's tools, and accept them as they are now",
		Example: "  rungraph mcp import files -- npx -y @modelcontextprotocol/server-filesystem /srv/data",
	}, 1, -1, func(ctx context.Context, c *call) error {
		dial := c.mcpServer()
		if (upstream == "") == (len(c.args) == 1) {
			return errors.New("give either the server's command, after --, or its address with --upstream")
		} else if upstream != "" {
			dial = mcpproxy.Remote(upstream, func() (string, error) { return variable("RUNGRAPH_UPSTREAM_TOKEN"), nil })
		}
		tools, err := mcpproxy.Import(ctx, c.gate(), dial)
		for _, tool := range tools {
			if tool.Version == "" {
				c.log.Line("%s was left out: %s", tool.Name, tool.Problem)
			} else {
				c.out.Line("%s/%s %s", c.args[0], tool.Name, tool.Version)
			}
		}
		return err
	})
	command.Flags().StringVar(&upstream, "upstream", "", "the server's `URL`; its token, if it needs one, is in $RUNGRAPH_UPSTREAM_TOKEN")
	return command
}
