package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

type vars = gqltest.Vars

// site is a server whose tenant acme has an MCP server called fake, and a door to that.
type site struct {
	testing.TB
	rig     *rig.Rig
	server  *rig.Process
	admin   rig.Client
	door    string
	command []string
	// token is the agent's, and log the file of the calls that have reached the fake server.
	token, log string
	// proxy is the process of the stdio door that was opened last.
	proxy *exec.Cmd
}

var doors = []string{"stdio", "HTTP"}

func throughEachDoor(t *testing.T, test func(*site)) {
	for _, door := range doors {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			test(open(t, door, nil, nil))
		})
	}
}

// open starts a site on a command, by default the fake server's, with more settings for the service.
func open(t testing.TB, door string, command []string, settings vars) *site {
	s := &site{TB: t, rig: rig.New(t), door: door, command: command, log: filepath.Join(t.TempDir(), "calls")}
	if s.rig.Program = os.Getenv("RUNGRAPH_BINARY"); command == nil {
		self, _ := os.Executable()
		s.command = []string{self, "fake-server", s.log}
	}
	tools := vars{"mcp_wait": "2s", "mcp_servers": vars{"acme": vars{"fake": vars{"command": s.command, "env": vars{"MEMORY_FILE_PATH": s.log}}}}}
	for name, value := range settings {
		tools[name] = value
	}
	s.server = s.rig.Start("serve", "--config", s.rig.File("rungraph.yaml", string(graph.EncodeJSON(vars{"services": vars{"tools": tools}}))))
	s.admin, s.token = s.server.Admin("acme"), s.rig.Token("acme", "agent-1", "agent")
	s.rig.Env = []string{"RUNGRAPH_URL=" + s.server.URL, "RUNGRAPH_TOKEN=" + s.token, "MEMORY_FILE_PATH=" + s.log}
	if door == "stdio" {
		s.rig.Shell("RUNGRAPH_TOKEN=" + s.admin.Token + " rungraph mcp import fake -- " + strings.Join(s.command, " "))
	}
	return s
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func (s *site) url() string { return s.server.URL + "/mcp/fake?project=shop" }

func (s *site) proxyScript() string {
	return "exec rungraph mcp proxy fake --project shop --wait 2s -- " + strings.Join(s.command, " ")
}

func (s *site) transport() mcp.Transport {
	switch s.door {
	case "HTTP":
		return &mcp.StreamableClientTransport{Endpoint: s.url(), HTTPClient: &http.Client{Transport: bearer(s.token)}}
	case "stdio":
		s.proxy = s.rig.Script(s.TempDir(), s.proxyScript())
	default:
		s.proxy = s.rig.Script(s.TempDir(), "exec "+strings.Join(s.command, " "))
	}
	return &mcp.CommandTransport{Command: s.proxy}
}

// The protocol with sessions, and that without.
const older, newer = "2025-11-25", "2026-07-28"

type session struct {
	*site
	*mcp.ClientSession
	progress chan string
}

func (s *site) connect(version string) session {
	s.Helper()
	progress := make(chan string, 100)
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Message },
	})
	connected, err := client.Connect(s.Context(), s.transport(), &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = connected.Close() })
	return session{s, connected, progress}
}

// call returns a result's text, after "error: " if it is one.
func (s session) call(tool, path string) string {
	params := &mcp.CallToolParams{Name: tool, Arguments: vars{"path": path}}
	params.SetProgressToken("p")
	result, err := s.CallTool(s.Context(), params)
	if err != nil {
		return "failure: " + err.Error()
	}
	return map[bool]string{true: "error: "}[result.IsError] + result.Content[0].(*mcp.TextContent).Text
}

func (s session) later(tool, path string) <-chan string {
	result := make(chan string, 1)
	go func() { result <- s.call(tool, path) }()
	return result
}

func (s session) names() (names string) {
	s.Helper()
	for tool, err := range s.Tools(s.Context(), nil) {
		if err != nil {
			s.Fatal(err)
		}
		names += " " + tool.Name + " "
	}
	return names
}

func (s *site) says(text string, words ...string) {
	s.Helper()
	for _, w := range words {
		if !strings.Contains(text, w) {
			s.Errorf("%q is not in: %.600s", w, text)
		}
	}
}

func (s *site) reached(want string) {
	s.Helper()
	if got, _ := os.ReadFile(s.log); string(got) != want {
		s.Errorf("the server got\n%s\nwant\n%s", got, want)
	}
}

func (s *site) awaitReached(words string) {
	s.Helper()
	rig.Eventually(s, "the server got "+words, func() bool { got, _ := os.ReadFile(s.log); return strings.Contains(string(got), words) })
}

func (s *site) send(call string, values ...any) *gqltest.Response {
	s.Helper()
	return s.admin.Do("mutation { it: "+fmt.Sprintf(call, values...)+" { userErrors { code field message } } }", nil).OK()
}

// in waits for a call in a state, and returns the newest.
func (s *site) in(state string) string {
	s.Helper()
	var ids []string
	rig.Eventually(s, "a call is "+state, func() bool {
		ids = s.admin.Do(`{ invocations(filter: {states: [`+state+`]}) { nodes { id } } }`, nil).Texts("invocations.nodes.*.id")
		return len(ids) > 0
	})
	return ids[0]
}
