package notifications_test

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/released"
)

// dump returns every value in the services' tables.
func dump(t *testing.T, r *rig.Rig, services ...string) string {
	var all strings.Builder
	schemas, _ := ddl.Schemas()
	for _, service := range services {
		db := dbtest.Connect(t, r.URL(service))
		for _, table := range schemas[service].Tables {
			rows, err := db.Query(fmt.Sprintf("SELECT * FROM %q", table.Name))
			if err != nil {
				t.Fatal(err)
			}
			columns, _ := rows.Columns()
			values := make([]any, len(columns))
			for rows.Next() {
				for i := range values {
					values[i] = new(sql.NullString)
				}
				_ = rows.Scan(values...)
				for _, value := range values {
					all.WriteString(value.(*sql.NullString).String + "\n")
				}
			}
		}
		_ = db.Close()
	}
	return all.String()
}

func TestSecretsAreEncryptedOutlastARotationAndAreMissedWithTheirKey(t *testing.T) {
	r := rig.New(t)
	var recording *released.Recording
	r.DB, recording = released.Open(t)
	server := serve(r)
	s := site{server.Admin("acme"), r, server}
	made := s.send(`webhookEndpointCreate(input: {projectId: "shop", system: GITHUB})`, "secret endpoint { id }").OK()
	hook, pager := s.channel("WEBHOOK", "", nil), s.channel("PAGERDUTY", "", nil)
	deliver := func() string {
		request, _ := http.NewRequest(http.MethodPost, server.URL+recording.GitHub.Path, strings.NewReader("{}"))
		request.Header = tour.GitHubHeader(recording.GitHub.Secret, "ping", "{}")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		text, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, " ", string(text))
	}
	s.stopRun("first")
	pager.hears("first")
	stored := dump(t, r, "pipelines", "notifications") + server.Log()
	for _, secret := range []string{recording.GitHub.Secret, made.Text("it.secret"), hook.secret, hook.url[len(hook.url)-36:], routingKey} {
		if strings.Contains(stored, secret) || !strings.Contains(stored, hook.id) {
			t.Errorf("%s is stored or logged", secret)
		}
	}

	path := filepath.Join(r.Data, auth.KeyFileName)
	restartWith := func(keys string) {
		server.Stop()
		r.File(auth.KeyFileName, keys)
		server.Restart()
		s.Client = server.Admin("acme")
		hook.site = s
	}
	old, _ := os.ReadFile(path)
	fresh := strings.Repeat("n", 40) + "\n"
	restartWith(fresh + string(old))
	restartWith(fresh)
	s.stopRun("second")
	if hook.hears("second"); !strings.HasPrefix(deliver(), "200") {
		t.Error("after a rotation:", deliver())
	}

	restartWith(strings.Repeat("x", 40))
	if got := deliver(); !strings.HasPrefix(got, "503") || !strings.Contains(got, "no longer in the key file") {
		t.Error("with the key lost:", got)
	}
	s.stopRun("third")
	hook.shows("lastError", "no longer in the key file")
	s.send(`notificationChannelUpdate(id: %q, input: {name: "n", kind: WEBHOOK, topics: [RUN_STOPPED]})`, "", hook.id).Refused("INVALID", "input.url")
	s.send(`notificationChannelUpdate(id: %q, input: {name: "n", kind: WEBHOOK, url: %q, topics: [RUN_STOPPED]})`, "", hook.id, hook.url).OK()
	hook.hears("third")
}
