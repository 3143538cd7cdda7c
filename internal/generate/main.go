// Command generate writes the generated files of the named services, or of all: the PostgreSQL and
// SQLite migrations, and the gqlgen code. Run it from the repository's root.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
)

const module = "github.com/rungraph/rungraph"

func main() {
	sqlOnly := flag.Bool("sql", false, "write only the migrations")
	unpatched := flag.Bool("unpatched", false, "leave gqlgen's output as it is, for the test that compares the two")
	flag.Parse()
	log.SetOutput(io.Discard) // gqlgen logs every field that gets a resolver
	if err := run(flag.Args(), *sqlOnly, *unpatched); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(services []string, sqlOnly, unpatched bool) error {
	if len(services) == 0 {
		dirs, err := filepath.Glob("migrations/*/sqlserver")
		if err != nil {
			return err
		}
		for _, dir := range dirs {
			services = append(services, filepath.Base(filepath.Dir(dir)))
		}
	}
	for _, service := range services {
		err := translateMigrations(service)
		if err == nil && !sqlOnly {
			err = generateSubgraph(service, unpatched)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", service, err)
		}
	}
	return nil
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
