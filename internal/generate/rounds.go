package main

import (
	"fmt"
	"go/format"
	"os"
	"strings"
)

const gqlgenImport = `"github.com/99designs/gqlgen/graphql"`

// useRounds makes generated code walk a query with subgraphs/internal/rounds, since gqlgen has no
// option for that. It fails if a new gqlgen no longer writes one of the texts.
func useRounds(exec, federation string) error {
	err := replaceIn(exec, [][2]string{
		{gqlgenImport, fmt.Sprintf("%s\n%q", gqlgenImport, module+"/subgraphs/internal/rounds")},
		{"graphql.ResolveField(", "rounds.Field("},
		{"graphql.NewFieldSet(", "rounds.NewObject("},
		{"graphql.NewDeferredGroup(", "rounds.NoDeferring("},
		{"graphql.MarshalSliceConcurrently(", "rounds.List("},
		{"fc := graphql.GetFieldContext(ctx)\n\t\tfc.Result = &v[i]\n", ""},
	})
	if err != nil {
		return err
	}
	return replaceIn(federation, [][2]string{{"go func(", "func("}})
}

func replaceIn(file string, replacements [][2]string) error {
	code, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	text := string(code)
	for _, pair := range replacements {
		if !strings.Contains(text, pair[0]) {
			return fmt.Errorf("%s no longer holds %q", file, pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	if code, err = format.Source([]byte(text)); err != nil {
		return err
	}
	return write(file, string(code))
}
