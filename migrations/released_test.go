package migrations_test

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rungraph/rungraph/migrations"
)

// released is in the format of sha256sum.
//
//go:embed released.sum
var released string

// broken describes each listed migration that has changed or is gone. A database that has applied
// one never runs it again, so it would differ from a new database.
func broken(files fs.FS) (problems []string) {
	for line := range strings.Lines(released) {
		want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		text, err := fs.ReadFile(files, name)
		if err != nil {
			problems = append(problems, name+" is gone")
		} else if want != fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(string(text), "\r\n", "\n")))) {
			problems = append(problems, name+" has changed")
		}
	}
	return problems
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	for _, problem := range broken(migrations.Files) {
		t.Errorf("%s; restore it, and add a migration instead", problem)
	}
}

func TestAChangeOrALossIsNoticedAndANewMigrationIsNot(t *testing.T) {
	const name = "compute/postgres/0001_specified_tables.sql"
	names, _ := fs.Glob(migrations.Files, "*/*/*.sql") // the pattern is well formed
	original := fstest.MapFS{}
	for _, name := range names {
		text, _ := migrations.Files.ReadFile(name) // Glob has found it
		original[name] = &fstest.MapFile{Data: text}
	}
	for want, change := range map[string]func(fstest.MapFS){
		name + " has changed": func(files fstest.MapFS) { files[name] = &fstest.MapFile{Data: []byte("SELECT 1;\n")} },
		name + " is gone":     func(files fstest.MapFS) { delete(files, name) },
		"":                    func(files fstest.MapFS) { files["compute/postgres/9999_new.sql"] = &fstest.MapFile{} },
	} {
		files := maps.Clone(original)
		change(files)
		if got := strings.Join(broken(files), "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
