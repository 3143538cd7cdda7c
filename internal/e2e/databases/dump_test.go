package databases_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

func schemas(t *testing.T) map[string]*ddl.Schema {
	t.Helper()
	all, err := ddl.Schemas()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// row holds a row's columns as JSON gives them.
type row map[string]any

func (r row) text(column string) string {
	text, _ := r[column].(string)
	return text
}

// before reports whether the column holds a time before the cutoff.
func (r row) before(column string, cutoff time.Time) bool {
	at, err := time.Parse(time.RFC3339, r.text(column))
	return err == nil && at.Before(cutoff)
}

// tables holds each table's rows by their JSON text. An index is a table with no rows.
type tables map[string]map[string]row

// dump reads all of a PostgreSQL schema.
func dump(t *testing.T, url string) tables {
	t.Helper()
	db := dbtest.Connect(t, url)
	defer func() { _ = db.Close() }()
	read := func(query string, into any) {
		var text []byte
		err := db.QueryRow(query).Scan(&text)
		if err == nil {
			err = json.Unmarshal(text, into)
		}
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
	}
	var kinds map[string]string
	read(`SELECT json_object_agg(relname, relkind) FROM pg_class WHERE relnamespace = current_schema()::regnamespace`, &kinds)
	all := tables{}
	for name, kind := range kinds {
		var rows map[string]row
		if kind == "r" {
			read(`SELECT coalesce(json_object_agg(to_json(t)::text, t), '{}') FROM "`+name+`" t`, &rows)
		}
		all[name] = rows
	}
	return all
}
