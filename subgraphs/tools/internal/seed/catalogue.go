package seed

import (
	"fmt"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// The ids of the seeded tools.
const (
	readFile     = "workspace/read_file"
	writeFile    = "workspace/write_file"
	runTests     = "shell/run_tests"
	soakTest     = "shell/soak_test"
	searchCode   = "github/search_code"
	openPull     = "github/create_pull_request"
	deleteBranch = "github/delete_branch"
	migrate      = "database/apply_migration"
	readSecret   = "vault/read_secret"
	postMessage  = "chat/post_message"
	createTicket = "tracker/create_ticket"
)

// oldRunner is the version of runTests that is deactivated halfway through the history.
const oldRunner = "1.4.0"

// needing is the schema of an object that needs these strings.
func needing(names ...string) *graph.JSON {
	properties := map[string]map[string]string{}
	for _, name := range names {
		properties[name] = map[string]string{"type": "string"}
	}
	return new(graph.JSON(fmt.Sprintf(`{"type":"object","properties":%s,"required":%s}`, graph.EncodeJSON(properties), graph.EncodeJSON(names))))
}

// catalogue lists older versions before newer ones.
func catalogue() []domain.ToolRegisterInput {
	tool := func(id, version string, kind domain.ToolKind, class domain.SideEffectClass, title, description string,
		schema *graph.JSON, policy domain.ToolPolicyInput) domain.ToolRegisterInput {
		family, _, _ := strings.Cut(id, "/")
		in := domain.ToolRegisterInput{
			ToolID: id, Version: version, ReleaseID: family + "-tools@" + version, Kind: kind, SideEffectClass: class,
			Title: &title, Description: &description, InputSchema: schema, Policy: &policy,
		}
		switch kind {
		case domain.MCP:
			in.McpServerID = &family
		case domain.Builtin:
			in.ReleaseID = story.AgentReleases[0]
		}
		return in
	}
	quick := domain.ToolPolicyInput{TimeoutSeconds: new(30)}
	runner := func(version string) domain.ToolRegisterInput {
		return tool(runTests, version, domain.CLI, domain.IdempotentWrite, "Run tests", "Runs a test command in the workspace.",
			needing("command"), domain.ToolPolicyInput{TimeoutSeconds: new(600), SandboxKind: new(domain.Container)})
	}
	return []domain.ToolRegisterInput{
		tool(readFile, "1.0.0", domain.Builtin, domain.Read, "Read a file", "Returns the text of a file in the workspace.", needing("path"), quick),
		tool(writeFile, "1.0.0", domain.Builtin, domain.IdempotentWrite, "Write a file", "Replaces the text of a file in the workspace.",
			needing("path", "content"), quick),
		runner(oldRunner),
		runner("1.5.0"),
		tool(soakTest, "1.5.0", domain.CLI, domain.Write, "Soak test", "Keeps a build under load for up to a week.",
			needing("target"), domain.ToolPolicyInput{TimeoutSeconds: new(7 * 24 * 3600), SandboxKind: new(domain.MicroVM)}),
		tool(searchCode, "0.9.0", domain.MCP, domain.Read, "Search code", "Finds code in a repository.", needing("repository", "query"), quick),
		tool(openPull, "0.9.0", domain.MCP, domain.Write, "Open a pull request", "Proposes a branch for review.",
			needing("repository", "title"), domain.ToolPolicyInput{
				TimeoutSeconds: new(30), SecretDependencies: []string{"github-app-key"},
				AuditRequirements: &domain.ToolAuditRequirements{ReceiptRequired: true},
			}),
		tool(deleteBranch, "0.9.0", domain.MCP, domain.Destructive, "Delete a branch", "Deletes a branch, merged or not.",
			needing("repository", "branch"), quick),
		tool(migrate, "2.1.0", domain.CLI, domain.Write, "Apply a migration", "Applies one migration to a database.",
			needing("database", "migration", "password"), domain.ToolPolicyInput{
				RiskClass: new(domain.High), TimeoutSeconds: new(45), SandboxKind: new(domain.Process),
				RetryPolicy:       &domain.ToolRetryPolicy{MaxTries: 1},
				AuditRequirements: &domain.ToolAuditRequirements{ReceiptRequired: true},
			}),
		tool(readSecret, "3.0.2", domain.HTTP, domain.Read, "Read a secret", "Returns a secret's current value.",
			needing("path"), domain.ToolPolicyInput{
				RiskClass: new(domain.Critical), Authorization: &domain.ToolAuthorization{Subjects: []string{seeding.Deployer}},
			}),
		tool(postMessage, "1.2.0", domain.HTTP, domain.Write, "Post a message", "Posts to a team's channel, at most once an hour for each run.",
			needing("channel", "text"), domain.ToolPolicyInput{
				TimeoutSeconds: new(15), SecretDependencies: []string{"chat-bot-token"},
				RateLimits: []*domain.ToolRateLimit{{Calls: 1, PerSeconds: 3600, Scope: domain.PerRun}},
			}),
		tool(createTicket, "4.0.0", domain.MCP, domain.Write, "Create a ticket", "Files a ticket in the tracker.", needing("summary"), quick),
	}
}
