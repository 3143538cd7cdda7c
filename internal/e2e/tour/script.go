package tour

import (
	"crypto/hmac"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

//go:embed commands.txt
var commands string

// Part is one service's lines of commands.txt. It needs no other part, and no seeded rows.
type Part struct {
	Service string
	Lines   []string
}

// Script returns commands.txt.
func Script() (parts []Part) {
	for _, part := range strings.Split(commands, "\n\n# ")[1:] {
		lines := strings.Split(strings.TrimSpace(part), "\n")
		parts = append(parts, Part{lines[0], lines[1:]})
	}
	return parts
}

// Mutation is a line of the script that sends one.
type Mutation struct {
	Name, Subject string
	// Call is the field with its arguments.
	Call, Selection string
}

// Document returns the operation, with more fields of the payload beside the script's own.
func (m Mutation) Document(more string) string {
	return "mutation { " + m.Call + " { " + m.Selection + " " + more + " userErrors { code field message } } }"
}

// Stage is one tenant of a running product. Each method fails the test unless it succeeds.
type Stage interface {
	Mutate(Mutation) *gqltest.Response
	Query(query string) *gqltest.Response
	// Subscribe returns once the stream has had its first event.
	Subscribe(service, query string) *gqltest.Stream
	Deliver(path string, header http.Header, body string)
	// Skip moves the clock, where that can be done.
	Skip(time.Duration)
	// Work lets a service's background work run until the goal is reached.
	Work(service, goal string, reached func() bool)
}

// Player plays the script's lines on a stage.
type Player struct {
	t     testing.TB
	stage Stage
	// values holds what the answers had under an alias that begins with "_".
	values map[string]string
	stream *gqltest.Stream
}

// NewPlayer returns a player that is at the start of a part.
func NewPlayer(t testing.TB, stage Stage) *Player {
	return &Player{t: t, stage: stage, values: map[string]string{}}
}

func (p *Player) expand(line string) string {
	return os.Expand(line, func(name string) string { return p.values[name] })
}

// Mutation returns what the player would send for a line now, if that is a mutation.
func (p *Player) Mutation(line string) (m Mutation, ok bool) {
	m.Subject = "admin-1"
	if line, ok = strings.CutPrefix(p.expand(line), "approver "); ok {
		m.Subject = "approver-1"
	}
	m.Call, m.Selection, _ = strings.Cut(line, " -> ")
	m.Name, _, _ = strings.Cut(m.Call, "(")
	return m, !strings.Contains(m.Name, " ")
}

// Play plays one line.
func (p *Player) Play(line string) {
	p.t.Helper()
	if m, ok := p.Mutation(line); ok {
		p.keep(line, p.stage.Mutate(m))
		return
	}
	switch verb, rest, _ := strings.Cut(p.expand(line), " "); verb {
	case "skip":
		skip, err := time.ParseDuration(rest)
		if err != nil {
			p.t.Fatal(err)
		}
		p.stage.Skip(skip)
	case "work":
		service, goal, _ := strings.Cut(rest, " until ")
		text, query, _ := strings.Cut(goal, " in ")
		p.stage.Work(service, goal, func() bool { return strings.Contains(p.stage.Query("{ "+query+" }").String(), text) })
	case "deliver":
		event, body, _ := strings.Cut(rest, " ")
		p.stage.Deliver(p.values["path"], GitHubHeader(p.values["secret"], event, body), body)
	case "subscribe":
		service, selection, _ := strings.Cut(rest, " ")
		p.stream = p.stage.Subscribe(service, "subscription { "+selection+" }")
	case "hear":
		for heard := false; !heard; {
			heard = strings.Contains(p.stream.Next().OK().String(), rest)
		}
		p.stream.Close()
	case "query":
		p.keep(line, p.stage.Query("{ "+rest+" }"))
	default:
		p.t.Fatalf("commands.txt has a line of no known kind: %s", line)
	}
}

var aliased = regexp.MustCompile(`\b_(\w+):`)

func (p *Player) keep(line string, response *gqltest.Response) {
	for _, alias := range aliased.FindAllStringSubmatch(line, -1) {
		if found := Collect(response.Data, "_"+alias[1]); len(found) > 0 {
			p.values[alias[1]] = found[0]
		}
	}
}

// GitHubHeader returns the headers with which GitHub delivers an event.
func GitHubHeader(secret, event, body string) http.Header {
	signature := hmac.New(sha256.New, []byte(secret))
	signature.Write([]byte(body))
	return http.Header{"X-Github-Event": {event}, "X-Hub-Signature-256": {"sha256=" + hex.EncodeToString(signature.Sum(nil))}}
}
