package databases_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/internal/testkit/released"
)

var release = flag.String("record", "", "a released program, whose database TestRecordARelease dumps for package released")

// It needs sqlite3 or pg_dump, and a tree whose schema and tour are those of the release.
func TestRecordARelease(t *testing.T) {
	if *release == "" {
		t.Skip("runs only with -record")
	}
	r := rig.New(t)
	r.Program, r.DB = *release, dbtest.URL(t)
	r.Run("seed", "--runs", "14")
	server := r.Start("serve")
	s, admin := liveStage{t, server}, server.Admin("acme")
	for _, part := range tour.Script() {
		player := tour.NewPlayer(t, s)
		for _, line := range part.Lines {
			player.Play(line)
		}
	}
	var recording released.Recording
	for system, endpoint := range map[string]*released.Endpoint{"GITHUB": &recording.GitHub, "AZURE_DEVOPS": &recording.Azure} {
		created := admin.Do(`mutation { e: webhookEndpointCreate(input: {projectId: "checkout", system: `+system+`}) { secret endpoint { path } } }`, nil).OK()
		*endpoint = released.Endpoint{Path: created.Text("e.endpoint.path"), Secret: created.Text("e.secret")}
	}
	proposeKept(admin, "open")
	for _, body := range []string{keptPull(3, "open", `"state": "open"`), keptPull(4, "waiting", `"state": "open"`)} {
		s.Deliver(recording.GitHub.Path, tour.GitHubHeader(recording.GitHub.Secret, "pull_request", body), body)
	}

	recording.Answers = steadyAnswers(t, server)
	recording.At = time.Now()
	server.Stop()
	recording.Dump = dumpAsSQL(t, r.DB)

	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	_, _ = packer.Write([]byte(graph.EncodeJSON(recording)))        // writes to memory never fail
	_ = packer.Close()
	if err := os.WriteFile(filepath.Join("../../testkit/released", released.File()), packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

// steadyAnswers asks for every field of every link twice, and keeps what has not changed in between.
func steadyAnswers(t *testing.T, server *rig.Process) (answers []released.Answer) {
	sdl, err := os.ReadFile("../../../graph/schema.graphql")
	if err != nil {
		t.Fatal(err)
	}
	var first []any
	for _, tenant := range []string{"acme", "globex"} {
		for _, l := range tour.Links(gqlparser.MustLoadSchema(&ast.Source{Input: string(sdl)})) {
			// These two tell of the program, not of its data.
			if name := l.Target().Name; name != "Action" && name != "Retention" {
				answers = append(answers, released.Answer{Tenant: tenant, Query: l.EveryField(200)})
				first = append(first, server.Admin(tenant).Do(l.EveryField(200), nil).OK().Data)
			}
		}
	}
	time.Sleep(61 * time.Second) // some fields count whole minutes
	for i, answer := range answers {
		data := server.Admin(answer.Tenant).Do(answer.Query, nil).OK().Data
		answers[i].Data = json.RawMessage(graph.EncodeJSON(prune(data, first[i], true)))
	}
	return answers
}

var sessionLine = regexp.MustCompile(`(?m)^(--|\\|SET |SELECT pg_catalog|CREATE SCHEMA ).*\n`)

// dumpAsSQL leaves the name of a PostgreSQL schema out, so that the dump loads into any.
func dumpAsSQL(t *testing.T, address string) string {
	run := func(name string, args ...string) string {
		text, err := exec.CommandContext(t.Context(), name, args...).Output()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return string(text)
	}
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok {
		return run("sqlite3", path, ".dump")
	}
	server, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	query := server.Query()
	schema := query.Get("search_path")
	query.Del("search_path")
	server.RawQuery = query.Encode()
	text := run("pg_dump", "--no-owner", "--rows-per-insert=1000", "--schema", schema, server.String())
	return strings.ReplaceAll(sessionLine.ReplaceAllString(text, ""), schema+".", "")
}

// liveStage is the tenant acme of a real server.
type liveStage struct {
	t      *testing.T
	server *rig.Process
}

func (s liveStage) Mutate(m tour.Mutation) *gqltest.Response {
	return s.server.As("acme", m.Subject, "admin").Do(m.Document(""), nil).OK()
}

func (s liveStage) Query(query string) *gqltest.Response {
	return s.server.Admin("acme").Do(query, nil).OK()
}

func (s liveStage) Subscribe(_, query string) *gqltest.Stream {
	stream := s.server.Admin("acme").Subscribe(query, nil)
	stream.Next().OK()
	return stream
}

func (s liveStage) Deliver(path string, header http.Header, body string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.server.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		s.t.Fatalf("delivering %s: %s", body, response.Status)
	}
}

func (liveStage) Skip(time.Duration) {}

func (s liveStage) Work(_, goal string, reached func() bool) { rig.Eventually(s.t, goal, reached) }
