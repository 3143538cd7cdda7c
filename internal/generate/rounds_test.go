package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
)

func TestAReplacementMustMatchExactlyAsOftenAsExpected(t *testing.T) {
	const code = generatedNotice + "\npackage gql\n\nvar _, _ = a(), a()\n"
	for times, fits := range map[int]bool{0: false, 1: false, 2: true, 3: false} {
		patched, err := patch(code, []replacement{{"a()", "b()", times}})
		if fits != (err == nil) || fits != strings.Contains(patched, "b(), b()") {
			t.Errorf("expecting %d of 2 gives %q, %v", times, patched, err)
		}
	}
	if _, err := patch(strings.TrimPrefix(code, generatedNotice), nil); err == nil {
		t.Error("a file with no notice was patched")
	}
}

func TestPatchedFilesStillCountAsGenerated(t *testing.T) {
	for _, name := range []string{"exec.go", "federation.go"} {
		paths, _ := filepath.Glob("../../subgraphs/*/internal/gql/" + name)
		if len(paths) == 0 {
			t.Fatalf("found no %s", name)
		}
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
			if err != nil || !ast.IsGenerated(file) {
				t.Errorf("%s has lost its notice: %v", path, err)
			}
		}
	}
}

func TestADirectiveThatWouldRunCodeStopsTheGenerator(t *testing.T) {
	data := &codegen.Data{AllDirectives: codegen.DirectiveList{
		"needs": {DirectiveConfig: config.DirectiveConfig{SkipRuntime: true}},
		"audit": {},
	}}
	if err := new(census).GenerateCode(data); err == nil || !strings.Contains(err.Error(), "@audit") {
		t.Errorf("got %v", err)
	}
}
