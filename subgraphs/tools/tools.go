// Package tools is the service that decides whether a call to a tool may run, and records whether it did.
package tools

import (
	"github.com/rungraph/rungraph/subgraphs/tools/internal/door"
	"time"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/seed"
)

// New returns the service.
func New() service.Service {
	return service.Service{
		Name:  "tools",
		SDL:   engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		Rows:  []store.Row{domain.Tool{}, domain.ToolInvocation{}, domain.SandboxLease{}},
		Seed:  seed.Seed,
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	settings := struct {
		// OutageGrace is the most time that a running call gets to be completed after an outage. With 0 it gets none.
		OutageGrace time.Duration `yaml:"outage_grace"`
		Door        door.Settings `yaml:",inline"`
	}{5 * time.Minute, door.Defaults()}
	if err := env.Settings(&settings); err != nil {
		return nil, err
	}
	r, call := repo.New(env.DB), command.On[domain.ToolInvocation]("invocation")
	r.Peers = env.Peers
	parts := engine.Parts{
		Schema: gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r)}),
		Feed:   feed.New(env.DB, feed.Types{"tool": "Tool", "invocation": "ToolInvocation", "sandbox": "SandboxLease", "rule": "ToolRule", "mcpDefinition": "McpDefinition"}),
		Jobs:   []job.Job{r.TimingOut()}, OnStop: r.StopRun,
		Guards: command.Guards{
			"invocationRequest": command.Creating, "invocationStart": call,
			"invocationComplete": call.AlsoAfterTheEnd(), "invocationCancel": call.AlsoAfterTheEnd(),
			"invocationApprove": call, "invocationDeny": call, "invocationReconcile": call, "invocationAuditAttach": call,
			"mcpToolsReport":      command.Shared,
			"sandboxLeaseRelease": command.On[domain.SandboxLease]("sandbox lease"),
		},
	}
	if settings.OutageGrace > 0 {
		parts.Jobs = append(parts.Jobs, r.GivingGrace(settings.OutageGrace))
	}
	if !env.DB.Attached() { // where the gauges would scan tables that lack our indexes
		parts.Gauges = r.Gauges()
	}
	instance, err := engine.Open(env, parts)
	if err != nil {
		return nil, err
	}
	return instance, door.Add(instance, env, settings.Door)
}
