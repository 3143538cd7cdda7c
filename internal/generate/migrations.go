package main

import (
	"path/filepath"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

func translateMigrations(service string) error {
	sources, err := ddl.Migrations(service, ddl.SQLServer)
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
			path := filepath.Join("migrations", service, string(dialect), source.File)
			if err := write(path, ddl.Translate(source, changes, dialect)); err != nil {
				return err
			}
		}
	}
	return nil
}
