package main

import (
	"os"
	"path"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

func translateMigrations(service string) error {
	sources, err := ddl.Migrations(service, ddl.SQLServer)
	if err != nil {
		return err
	}
	released, err := os.ReadFile("migrations/released.sum")
	if err != nil {
		return err
	}
	schema := &ddl.Schema{}
	for _, source := range sources {
		changes, err := schema.Apply(source)
		if err != nil {
			return err
		}
		for _, dialect := range []ddl.Dialect{ddl.Postgres, ddl.SQLite} {
			name := path.Join(service, string(dialect), source.File)
			if strings.Contains(string(released), "  "+name) { // so that a better translator cannot change it
				continue
			}
			if err := write(path.Join("migrations", name), ddl.Translate(source, changes, dialect)); err != nil {
				return err
			}
		}
	}
	return nil
}
