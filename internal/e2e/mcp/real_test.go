package mcp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

var realServers = map[string][]*mcp.CallToolParams{
	"mcp-server-everything": {
		{Name: "echo", Arguments: vars{"message": "<é>"}}, {Name: "get-tiny-image", Arguments: vars{}},
		{Name: "get-structured-content", Arguments: vars{"location": "Chicago"}},
		{Name: "get-annotated-message", Arguments: vars{"messageType": "error", "includeImage": true}},
		{Name: "trigger-long-running-operation", Arguments: vars{"duration": 0.4, "steps": 2}},
		// These need a client that answers the server's own requests.
		{Name: "trigger-sampling-request", Arguments: vars{"prompt": "hello"}}, {Name: "trigger-elicitation-request", Arguments: vars{}},
	},
	"mcp-server-memory": {
		{Name: "create_entities", Arguments: vars{"entities": []vars{{"name": "a", "entityType": "t", "observations": []string{"o"}}}}},
		{Name: "read_graph", Arguments: vars{}}, {Name: "delete_entities", Arguments: vars{"entityNames": []string{"a"}}},
	},
	"playwright-mcp": nil,
}

func TestClientsSeeWhatTheySeeDirectly(t *testing.T) {
	for program, calls := range realServers {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			s := open(t, "stdio", []string{interop.Program(t, program)}, nil)
			s.send(`toolRuleSet(input: {name: "all", tools: ["*"], when: "true", effect: ALLOW})`)
			var direct []any
			for _, s.door = range append([]string{"none"}, doors...) {
				seen := []any{s.seenByTypeScript(calls), s.seenByGo(calls[:min(len(calls), 5)])}
				if direct == nil {
					direct = seen
				} else if diff := cmp.Diff(direct, seen); diff != "" {
					t.Errorf("through %s (-direct +proxied):\n%.3000s", s.door, diff)
				}
			}
			if text := string(graph.EncodeJSON(direct)); len(text) < 5000 || strings.Contains(text, `"isError":true`) {
				t.Errorf("the server showed %.3000s", text)
			}
			s.admin.Do(`{ invocations { totalCount } }`, nil).Want("invocations.totalCount", string(graph.EncodeJSON(2*(len(calls)+min(len(calls), 5)))))
		})
	}
}

func (s *site) seenByTypeScript(calls []*mcp.CallToolParams) any {
	input := vars{"calls": calls, "url": s.url(), "token": s.token}
	if s.door != "HTTP" {
		s.transport()
		env := vars{}
		for _, pair := range s.proxy.Env {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		input = vars{"calls": calls, "command": s.proxy.Args, "env": env}
	}
	return interop.Ask[any](s, "mcp-client.mjs", input)
}

func (s *site) seenByGo(calls []*mcp.CallToolParams) any {
	c := s.connect("")
	tools, err := c.ListTools(s.Context(), nil)
	seen := []any{c.InitializeResult(), tools, err}
	for _, call := range calls {
		result, err := c.CallTool(s.Context(), call)
		seen = append(seen, result, err)
	}
	return gqltest.Parse(s, []byte(graph.EncodeJSON(vars{"data": vars{"seen": seen}}))).Data
}

func TestARemoteServerGetsItsOwnTokenAndNotTheCallers(t *testing.T) {
	for version, stateless := range map[string]bool{older: false, newer: true} {
		log, tokenFile := t.TempDir()+"/calls", t.TempDir()+"/token"
		note(tokenFile, "its-own")
		var strangers atomic.Int32
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return fakeServer(log) }, &mcp.StreamableHTTPOptions{Stateless: stateless})
		remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer its-own" {
				strangers.Add(1)
			}
			handler.ServeHTTP(w, r)
		}))
		t.Cleanup(remote.Close)
		s := open(t, "HTTP", nil, vars{"mcp_servers": vars{"acme": vars{"fake": vars{"url": remote.URL, "bearer_token_file": tokenFile}}}})
		c := s.connect(version)
		s.says(c.InitializeResult().ProtocolVersion+c.call("write", "a")+c.names(), version+"written", " turn ")
		s.says(s.rig.Shell("RUNGRAPH_UPSTREAM_TOKEN=its-own RUNGRAPH_TOKEN="+s.admin.Token+" rungraph mcp import other --upstream "+remote.URL), "other/drop ")
		if strangers.Load() > 0 {
			t.Error("the server was sent another token")
		}
	}
}

// BenchmarkRead takes turns between a server called directly and through each door, with 50 rules that are all evaluated.
// Calls that follow each other at once also wait for the writes of the last one's record.
func BenchmarkRead(b *testing.B) {
	for _, pause := range []time.Duration{0, 20 * time.Millisecond} {
		b.Run(fmt.Sprint("pause=", pause), func(b *testing.B) { timeReads(b, pause) })
	}
}

func timeReads(b *testing.B, pause time.Duration) {
	s := open(b, "stdio", nil, nil)
	for i := range 50 {
		s.send(`toolRuleSet(input: {name: "r%d", tools: ["*"], when: "within(args.path, '/secret/%[1]d') && tool.class != 'READ'", effect: DENY})`, i)
	}
	ways, sessions, times := append([]string{"direct"}, doors...), map[string]session{}, map[string][]float64{}
	for _, s.door = range ways {
		sessions[s.door] = s.connect(older)
	}
	timed := func(way string, f func()) {
		time.Sleep(pause)
		start := time.Now()
		f()
		times[way] = append(times[way], time.Since(start).Seconds()*1000)
	}
	file, _ := os.Create(s.rig.Data + "/synced")
	for b.Loop() {
		for _, way := range ways {
			timed(way, func() { s.says(sessions[way].call("read", "/workspace/a"), "text") })
		}
		timed("sync", func() { _, _ = file.Write(make([]byte, 4096)); _ = file.Sync() })
	}
	for way, all := range times {
		b.ReportMetric(slices.Sorted(slices.Values(all))[len(all)/2], way+"-ms")
	}
}
