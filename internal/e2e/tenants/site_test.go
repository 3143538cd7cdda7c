package tenants_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

type vars = gqltest.Vars

// The two ways to run the product.
const (
	federation = "federation"
	serve      = "serve"
)

// together runs subtests at once. They mostly wait, and t.Parallel would let only one a core do that.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

// site is a running installation.
type site struct {
	*rig.Rig
	// processes has the gateway and, in a federation, the subgraphs.
	processes map[string]*rig.Process
}

const front = "gateway"

func start(r *rig.Rig, mode string, flags ...string) *site {
	if mode == serve {
		return &site{r, map[string]*rig.Process{front: r.Start(append([]string{serve}, flags...)...)}}
	}
	f := r.StartFederation(flags...)
	s := &site{r, maps.Clone(f.Subgraphs)}
	s.processes[front] = f.Gateway
	return s
}

// url is that of the process that runs a service, without a path.
func (s *site) url(service string) string {
	if p := s.processes[service]; p != nil {
		return p.URL
	}
	return s.processes[front].URL
}

// as returns a client of the gateway.
func (s *site) as(t *testing.T, tenant, subject string, roles ...string) rig.Client {
	return rig.Client{T: t, URL: s.url(front) + "/graphql", Token: s.Token(tenant, subject, roles...)}
}

// admin has the same subject in every tenant, so that only the tenant tells two apart.
func (s *site) admin(t *testing.T, tenant string) rig.Client {
	return s.as(t, tenant, "admin-1", "admin")
}

// command sends a mutation, given with its selection, that must succeed. Its alias is "it".
func command(c rig.Client, call, selection string) *gqltest.Response {
	c.T.Helper()
	return c.Do("mutation { it: "+call+" { "+selection+" userErrors { code field message } } }", nil).OK()
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 512}}

// open sends what rig.Client cannot. The caller closes the response.
func open(ctx context.Context, method, url string, header http.Header, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, header)
	return httpClient.Do(request)
}

// answer is a whole response. If none came, it has no status, and its body says why.
type answer struct {
	status int
	body   string
}

func send(t *testing.T, method, url string, header http.Header, body string) answer {
	response, err := open(t.Context(), method, url, header, body)
	if err != nil {
		return answer{0, err.Error()}
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{0, err.Error()}
	}
	return answer{response.StatusCode, string(text)}
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// tables is a service's tables, as another application sees them.
type tables struct {
	t     *testing.T
	db    *sql.DB
	names []string
}

func tablesOf(t *testing.T, r *rig.Rig, service string) tables {
	schemas, err := ddl.Schemas()
	if err != nil {
		t.Fatal(err)
	}
	all := tables{t: t, db: dbtest.Connect(t, r.URL(service))}
	t.Cleanup(func() { _ = all.db.Close() })
	for _, table := range schemas[service].Tables {
		all.names = append(all.names, table.Name)
	}
	return all
}

// settling lists the columns that change by themselves a moment after a request, as the heads of the feeds do.
var settling = []string{"Position", "RefusedRequests", "LastRefusedAt"}

// ticking lists those that the passing of a minute changes while a lease waits.
var ticking = []string{"ReviewAt", "TotalsJson"}

// retrying lists those that change with each attempt at a notification.
var retrying = []string{"Attempts", "LastAttemptAt", "DueAt", "Failures"}

// dump returns a tenant's rows, one a line, once the work that its own rollouts have asked for is done.
func (all tables) dump(tenant string) (lines []string) {
	if slices.Contains(all.names, "RolloutDossiers") {
		rig.Eventually(all.t, "the rollouts are filed", func() bool {
			var due int
			err := all.db.QueryRow(fmt.Sprintf(`SELECT COUNT(*) FROM "RolloutDossiers" WHERE "TenantId" = '%s' AND "DueAt" IS NOT NULL`, tenant)).Scan(&due)
			return err == nil && due == 0
		})
	}
	for _, name := range all.names {
		if strings.HasSuffix(name, "Feeds") || strings.HasSuffix(name, "Jobs") {
			continue
		}
		rows, err := all.db.Query(fmt.Sprintf(`SELECT * FROM %q WHERE "TenantId" = '%s'`, name, tenant))
		if err != nil {
			all.t.Fatal(err)
		}
		columns, err := rows.Columns()
		texts, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range texts {
			targets[i] = &texts[i]
		}
		for err == nil && rows.Next() {
			err = rows.Scan(targets...)
			for i, column := range columns {
				if slices.Contains(settling, column) || (name == "CapacityCounters" && slices.Contains(ticking, column)) ||
					(strings.HasPrefix(name, "Notification") && slices.Contains(retrying, column)) {
					texts[i] = sql.NullString{}
				}
			}
			lines = append(lines, fmt.Sprint(name, texts))
		}
		if err != nil || rows.Err() != nil {
			all.t.Fatal(err, rows.Err())
		}
	}
	slices.Sort(lines)
	return lines
}

// unchanged fails the test if the tenant's rows are no longer those of an earlier dump.
func (all tables) unchanged(tenant string, before []string, by string) {
	all.t.Helper()
	after := all.dump(tenant)
	only := func(these, others []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(others, line) }), "\n")
	}
	if !slices.Equal(before, after) {
		all.t.Errorf("the rows of %s were changed by %s\nfrom %.1000s\nto %.1000s", tenant, by, only(before, after), only(after, before))
	}
}

func (all tables) remove(tenant string) {
	for _, name := range slices.Backward(all.names) {
		if _, err := all.db.Exec(fmt.Sprintf(`DELETE FROM %q WHERE "TenantId" = '%s'`, name, tenant)); err != nil {
			all.t.Fatal(err)
		}
	}
}

var generated = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|\d{4}-\d\d-\d\dT[\d:.]+Z|"_(secret|version)":"[^"]+"`)

// masked hides the GUIDs, times and secrets that two installations make up differently. It leaves GUIDs
// that the owner's rows hold.
func masked(answer string, owned []string) string {
	return generated.ReplaceAllStringFunc(answer, func(value string) string {
		if !strings.HasSuffix(value, "Z") && slices.ContainsFunc(owned, func(row string) bool { return strings.Contains(row, value) }) {
			return value
		}
		return "*"
	})
}
