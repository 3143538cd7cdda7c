package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/app/cli"
)

const patience = time.Minute

// output is a stream that a test reads while the program writes it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// run runs a command that ends by itself. A server that starts by mistake is stopped in the end.
func run(t *testing.T, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var out, log output
	err = cli.Run(ctx, args, &out, &log)
	return out.String(), log.String(), err
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, err := run(t, args...)
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, stderr)
	}
	return stdout
}

func fail(t *testing.T, cause string, args ...string) {
	t.Helper()
	stdout, stderr, err := run(t, args...)
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%v: error = %v, want %q", args, err, cause)
	} else if shown := err.Error() + stdout + stderr; strings.Contains(shown, password) {
		t.Errorf("%v shows the password: %s", args, shown)
	}
}

// password is in every database URL that must be refused, and must never be shown.
const password = "hunter2"

func token(t *testing.T, data, tenant string) string {
	t.Helper()
	return succeed(t, "token", "--data", data, "--tenant", tenant, "--subject", "oncall-1", "--role", "admin")
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tempFile(t *testing.T, name, text string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), name), text)
}

type server struct {
	url         string
	stdout, log *output
	stop        func()
}

// start runs a server on a free port until the test ends.
func start(t *testing.T, args ...string) *server {
	t.Helper()
	s := &server{stdout: &output{}, log: &output{}}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- cli.Run(ctx, append(args, "--listen", "127.0.0.1:0"), s.stdout, s.log) }()
	s.stop = sync.OnceFunc(func() {
		client.CloseIdleConnections()
		cancel()
		if err := <-done; err != nil {
			t.Errorf("%v: %v\n%s", args, err, s.log)
		}
	})
	t.Cleanup(s.stop)
	eventually(t, "start", func() bool { return s.stdout.String() != "" || len(done) > 0 })
	if s.url = addressIn(strings.NewReader(s.stdout.String())); s.url == "" {
		t.FailNow() // the clean-up reports why
	}
	return s
}

// addressIn returns the last word of a server's first line.
func addressIn(stdout io.Reader) string {
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	return strings.TrimSpace(line[strings.LastIndex(line, " ")+1:])
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for: %s", what)
		}
	}
}

var client = &http.Client{Transport: &http.Transport{}, Timeout: patience}

func send(t *testing.T, method, url, body string, header http.Header) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if header != nil {
		request.Header, request.Host = header, header.Get("Host")
	}
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, strings.TrimSpace(string(answer))
}

func get(t *testing.T, url string) (int, string) {
	t.Helper()
	return send(t, http.MethodGet, url, "", nil)
}

func ask(t *testing.T, url, token, query string) (int, string) {
	t.Helper()
	body, err := json.Marshal(map[string]string{"query": query})
	if err != nil {
		t.Fatal(err)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if token != "" {
		header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	}
	return send(t, http.MethodPost, url+"/graphql", string(body), header)
}

func expectAnswer(t *testing.T, url, token, query, want string) {
	t.Helper()
	if status, got := ask(t, url, token, query); got != want {
		t.Errorf("%s\n got: %d %s\nwant: %s", query, status, got, want)
	}
}

// poolsQuery reads a specified table, with an enum that is stored as an integer.
const (
	poolsQuery = "{ computePools(first: 1) { nodes { state } } }"
	noPools    = `{"data":{"computePools":{"nodes":[]}}}`
	readyPool  = `{"data":{"computePools":{"nodes":[{"state":"READY"}]}}}`
)
