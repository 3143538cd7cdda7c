package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`

// knock sends the HTTP door a request, and returns the status, the challenge and the body of an answer.
func (s *site) knock(token, method, path, body string, header http.Header) string {
	request, _ := http.NewRequest(method, s.server.URL+path, strings.NewReader(body))
	for name, values := range header {
		request.Header[name] = values
	}
	response, err := bearer(token).RoundTrip(request)
	if err != nil {
		s.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", response.Header.Get("WWW-Authenticate"), string(text))
}

func TestTheDoorSaysWhatIsWrongWithARequest(t *testing.T) {
	t.Parallel()
	s := open(t, "HTTP", nil, nil)
	const path = "/mcp/fake?project=shop"
	s.says(s.knock(s.token, "POST", path, `{"jsonrpc":`, nil), "400")
	s.says(s.knock(s.token, "GET", path, "", nil), "405", "only POST")
	s.says(s.knock(s.token, "POST", path, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, nil), "400", "initialize first")
	s.says(s.knock(s.token, "PUT", path, "", http.Header{"Mcp-Session-Id": {s.connect(older).ID()}}), "405", "listen with GET")
	s.says(s.knock("", "GET", "/.well-known/oauth-protected-resource/mcp/fake", "", nil), "200", `"resource":"`+s.server.URL+`/mcp/fake"`)
	s.reached("")

	absent := open(t, "HTTP", []string{t.TempDir() + "/absent"}, nil)
	s.says(absent.knock(absent.token, "POST", path, hello, nil), "cannot be started")
}

func TestAListThatIsBrokenOrEndlessImportsNothing(t *testing.T) {
	t.Parallel()
	s := open(t, "HTTP", nil, nil)
	for cause, answer := range map[string]string{
		"lists no tools in its answer": `"result": {"tools": "none"}`,
		"lists no tools: not today":    `"error": {"code": -32603, "message": "not today"}`,
		"does not end":                 `"result": {"tools": [{"name": "a", "inputSchema": {"type": "object"}}], "nextCursor": "more"}`,
		"with no response":             "",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				ID     json.RawMessage
				Method string
			}
			_ = json.NewDecoder(r.Body).Decode(&request)
			w.Header().Set("Content-Type", "application/json")
			switch {
			case request.Method == "initialize":
				_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, "result": {"protocolVersion": "2025-11-25", "capabilities": {}}}`, request.ID)
			case request.ID == nil || answer == "":
				w.WriteHeader(http.StatusAccepted)
			default:
				_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, request.ID, answer)
			}
		}))
		s.says(s.rig.Shell("! RUNGRAPH_TOKEN="+s.admin.Token+" rungraph mcp import broken --upstream "+server.URL+" 2>&1"), cause)
		server.Close()
	}
	s.admin.Do(`{ tools { totalCount } }`, nil).Want("tools.totalCount", "0")
}

func TestNoCallIsMadeWhileRungraphIsAway(t *testing.T) {
	t.Parallel()
	s := open(t, "stdio", nil, nil)
	listed, unlisted := s.connect(older), s.connect(older)
	listed.names()
	s.server.Kill()
	s.says(listed.call("read", "a"), "error: ", "could not be admitted")
	s.says(unlisted.call("read", "a"), "error: ", "the call was not made", "cannot be checked")
	s.reached("")
}

func TestACallThatAsksForInputIsApprovedOnceAndNotReplayed(t *testing.T) {
	throughEachDoor(t, func(s *site) {
		client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept"}, nil
			},
		})
		connected, err := client.Connect(s.Context(), s.transport(), &mcp.ClientSessionOptions{ProtocolVersion: newer})
		if err != nil {
			s.Fatal(err)
		}
		defer func() { _ = connected.Close() }()
		agent := session{site: s, ClientSession: connected}
		s.says(agent.call("confirm", "a"), "still waits")
		s.server.As("acme", "approver-1", "approver").Do(`mutation($id: ID!) { invocationApprove(id: $id) { userErrors { message } } }`, vars{"id": s.in("AWAITING_APPROVAL")}).OK()
		s.says(agent.call("confirm", "a"), "confirmed")
		s.admin.Do(`{ invocations { nodes { state } } }`, nil).Want("invocations.nodes.*.state", `["SUCCEEDED"]`)

		replay, err := connected.CallTool(s.Context(), &mcp.CallToolParams{Name: "confirm", Arguments: vars{"path": "a"}, RequestState: "asked"})
		if err != nil {
			s.Fatal(err)
		}
		s.says(replay.Content[0].(*mcp.TextContent).Text, "still waits")
		s.reached("confirm \nconfirm asked\n")
	})
}
