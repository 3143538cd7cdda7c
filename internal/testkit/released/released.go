// Package released gives tests a database that the first release wrote, from a dump of it. It holds
// seeded history for the tenants acme and globex, and in acme what every mutation leaves behind.
package released

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

//go:embed testdata
var recordings embed.FS

// Recording is what a release left in its database, and what it said of that.
type Recording struct {
	// Dump is SQL that makes the tables of all five services, with their rows.
	Dump string
	// At is when the release gave the answers.
	At      time.Time
	Answers []Answer
	// GitHub and Azure are endpoints of acme. GitHub has been told of the open pull request
	// acme/kept#3, from the branch "open" of the repository with the id 77, which has a proposal. It
	// has also been told of #4, from the branch "waiting", which has none.
	GitHub, Azure Endpoint
}

// Answer is the data that a tenant's admin got, less the fields that change as time passes.
type Answer struct {
	Tenant, Query string
	Data          json.RawMessage
}

// Endpoint is a webhook endpoint with its secret.
type Endpoint struct{ Path, Secret string }

// File names the recording for the database under test, from this package's folder.
func File() string { return "testdata/" + string(dbtest.Dialect()) + ".json.gz" }

// Open restores the dump into a new database, whose address it returns. It migrates nothing.
func Open(t testing.TB) (url string, recording *Recording) {
	t.Helper()
	file, err := recordings.Open(File())
	if err != nil {
		t.Skipf("no database of the release was recorded on %s", dbtest.Dialect())
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(text).Decode(&recording)
	}
	if err != nil {
		t.Fatal(err)
	}
	url = dbtest.URL(t)
	db := dbtest.Connect(t, url)
	defer func() { _ = db.Close() }()
	if _, err := db.Exec(recording.Dump); err != nil {
		t.Fatal(err)
	}
	return url, recording
}
