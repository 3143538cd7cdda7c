package tenants_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// The tenants that play the script, a line each in turn. So the double always has objects of the
// author's names, in the same states, and has used the same idempotency keys.
const (
	author = "initech"
	double = "INITECH"
)

// namesSomething matches the arguments that can refer to an object without being of the type ID.
var namesSomething = regexp.MustCompile(`(Id|Ids|Key|Version)$`)

func (s *sweep) mutations(t *testing.T) {
	roles, seen := readRoles(t), tried{}
	for _, part := range tour.Script() {
		for _, line := range part.Lines {
			if m, ok := tour.NewPlayer(t, nil).Mutation(line); ok {
				seen.add(t, s.schema, m.Document(""))
			}
		}
	}
	seen.lacks(t, s.schema, s.schema.Mutation, "tour/commands.txt", func(path string, of *ast.Type) bool {
		return of.Name() == "ID" || namesSomething.MatchString(path)
	})
	for _, mutation := range s.schema.Mutation.Fields {
		if roles[mutation.Name] == nil {
			t.Fatalf("testdata/roles.txt does not say who may call %s", mutation.Name)
		}
	}
	eachPart(t, func(t *testing.T, part tour.Part) { s.play(t, part, roles) })
}

func eachPart(t *testing.T, play func(*testing.T, tour.Part)) {
	parts := map[string]func(*testing.T){}
	for _, part := range tour.Script() {
		parts[part.Service] = func(t *testing.T) { play(t, part) }
	}
	together(t, parts)
}

// readRoles returns who may call each mutation. The schema's @needs is what is under test, so it is no source.
func readRoles(t *testing.T) map[string][]string {
	text, err := os.ReadFile("testdata/roles.txt")
	if err != nil {
		t.Fatal(err)
	}
	roles := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		if permitted, mutations, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(line, "#") {
			for _, name := range strings.Fields(mutations) {
				roles[name] = strings.Fields(permitted)
			}
		}
	}
	return roles
}

// play has others try each of the author's lines at the moment when it would succeed, and then lets the author show that it does.
func (s *sweep) play(t *testing.T, part tour.Part, roles map[string][]string) {
	cast := func(at *site, tenant string) (*actor, *tour.Player) {
		a := &actor{t: t, site: at, schema: s.schema, tenant: tenant, roles: roles}
		return a, tour.NewPlayer(t, a)
	}
	_, authors := cast(s.shared, author)
	shared, sharedPlayer := cast(s.shared, double)
	alone, alonePlayer := cast(s.alone, double)
	rows := tablesOf(t, s.shared.Rig, part.Service)

	for i, line := range part.Lines {
		m, mutates := authors.Mutation(line)
		if !mutates && !strings.HasPrefix(line, "deliver ") {
			for _, player := range []*tour.Player{sharedPlayer, alonePlayer, authors} {
				player.Play(line)
			}
			continue
		}
		before := rows.dump(author)
		compare := func(who, got, want string) {
			if got, want = masked(got, before), masked(want, before); got != want {
				t.Errorf("%s can tell that %s is there\n%s\n%s", who, author, line, firstDifference(got, want))
			}
		}
		if mutates {
			document := shared.document(m)
			attempt := func(tenant, role string) *gqltest.Response {
				got := s.shared.as(t, tenant, m.Subject, role).Do(document, nil)
				compare(tenant, got.String(), s.alone.as(t, tenant, m.Subject, role).Do(document, nil).String())
				return got
			}
			for _, role := range auth.Roles() {
				if role != "admin" && !slices.Contains(roles[m.Name], role) {
					s.shared.as(t, author, m.Subject, role).Do(document, nil).Want(m.Name, "null").Failed("FORBIDDEN")
				} else if got := attempt(fmt.Sprint("new-", part.Service, i, role), role); len(got.Errors) > 0 {
					t.Errorf("the role %s of a tenant without rows: %s\n%s", role, line, got)
				}
			}
			if own, _ := sharedPlayer.Mutation(line); !slices.Equal(generated.FindAllString(own.Call, -1), generated.FindAllString(m.Call, -1)) {
				attempt(double, "admin").Refused("NOT_FOUND", "id")
			}
		}
		sharedPlayer.Play(line)
		alonePlayer.Play(line)
		compare(double, shared.last, alone.last)
		rows.unchanged(author, before, "another tenant or role with "+line)
		authors.Play(line)
	}
}

// actor is a tour.Stage on real processes.
type actor struct {
	t      *testing.T
	site   *site
	schema *ast.Schema
	tenant string
	roles  map[string][]string
	// last is the answer to the latest mutation or delivery.
	last string
}

// document also asks for the ids and states of the payload's objects.
func (a *actor) document(m tour.Mutation) string {
	var more string
	for _, field := range a.schema.Types[a.schema.Mutation.Fields.ForName(m.Name).Type.Name()].Fields {
		if target := a.schema.Types[field.Type.Name()]; !target.IsLeafType() {
			more += " " + field.Name + " { __typename"
			for _, leaf := range target.Fields {
				if of := a.schema.Types[leaf.Type.Name()]; of.Name == "ID" || of.Kind == ast.Enum {
					more += " " + leaf.Name
				}
			}
			more += " }"
		}
	}
	return m.Document(more)
}

func (a *actor) Mutate(m tour.Mutation) *gqltest.Response {
	response := a.site.as(a.t, a.tenant, m.Subject, a.roles[m.Name]...).Do(a.document(m), nil).OK()
	a.last = response.String()
	return response
}

func (a *actor) viewer() rig.Client { return a.site.as(a.t, a.tenant, "viewer-1", "viewer") }

func (a *actor) Query(query string) *gqltest.Response { return a.viewer().Do(query, nil).OK() }

func (a *actor) Subscribe(_, query string) *gqltest.Stream {
	stream := a.viewer().Subscribe(query, nil)
	stream.Next().OK()
	return stream
}

func (a *actor) Deliver(path string, header http.Header, body string) {
	got := send(a.t, http.MethodPost, a.site.url("pipelines")+path, header, body)
	if a.last = got.body; got.status != http.StatusOK {
		a.t.Fatalf("delivering %s: %v", body, got)
	}
}

func (a *actor) Skip(time.Duration) {}

func (a *actor) Work(_, goal string, reached func() bool) { rig.Eventually(a.t, goal, reached) }
