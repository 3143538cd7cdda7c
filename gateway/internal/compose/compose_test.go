package compose

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the wanted results in testdata")

// standardLink ends each subgraph of a case, unless it has a Federation link of its own or its name ends in "-v1".
const standardLink = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.9", import: ["@key", "@shareable",
	"@external", "@requires", "@provides", "@override", "@inaccessible", "@tag", "@extends", "@interfaceObject",
	"@authenticated", "@requiresScopes", "@composeDirective"])`

// A testCase is a run of archive files named "TITLE/SUBGRAPH", ended by "TITLE => VERDICT". The verdict is
// "ok" or the error codes. That file holds the output, which -update rewrites; it never changes a verdict.
type testCase struct {
	title, verdict string
	sources        []Source
	want           *txtar.File
}

func readArchives(t testing.TB) map[string]*txtar.Archive {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		if archives[path], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return archives
}

func casesOf(archive *txtar.Archive) (cases []testCase) {
	var sources []Source
	for i, file := range archive.Files {
		if title, verdict, ok := strings.Cut(file.Name, " => "); ok {
			cases, sources = append(cases, testCase{title, verdict, sources, &archive.Files[i]}), nil
			continue
		}
		name, sdl := file.Name[strings.LastIndex(file.Name, "/")+1:], string(file.Data)
		if !strings.HasSuffix(name, "-v1") && !strings.Contains(sdl, federationSpec) {
			sdl += standardLink
		}
		sources = append(sources, Source{Name: name, URL: "http://subgraph.test/" + name, SDL: sdl})
	}
	return cases
}

var (
	errorCode = regexp.MustCompile(`(?m) \[([A-Z_]+)\]$`)
	// boilerplate is the same in every supergraph.
	boilerplate = regexp.MustCompile(`(?m)^(directive @(link|join__).*|scalar (link|join)__.*|enum link__Purpose \{[^}]*\}|)\n`)
)

func outcome(sources []Source) (verdict, output string) {
	sdl, err := Supergraph(sources)
	if err == nil {
		return "ok", boilerplate.ReplaceAllString(sdl, "")
	}
	codes := each(errorCode.FindAllStringSubmatch(err.Error(), -1), func(match []string) string { return match[1] })
	return strings.Join(union(nil, codes...), " "), err.Error() + "\n"
}

func TestCases(t *testing.T) {
	for path, archive := range readArchives(t) {
		for _, c := range casesOf(archive) {
			t.Run(filepath.Base(path)+"/"+c.title, func(t *testing.T) {
				verdict, output := outcome(c.sources)
				if verdict != c.verdict {
					t.Fatalf("got %s, want %s:\n%s", verdict, c.verdict, output)
				}
				if *update {
					c.want.Data = []byte(output)
				}
				if diff := cmp.Diff(string(c.want.Data), output); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
				slices.Reverse(c.sources)
				if _, reversed := outcome(c.sources); reversed != output {
					t.Errorf("the order of the subgraphs matters:\n%s", cmp.Diff(output, reversed))
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestNoSubgraphs(t *testing.T) {
	if _, err := Supergraph(nil); err == nil {
		t.Fatal("nothing composed into something")
	}
}

// FuzzSupergraph checks that no schema makes composition panic, or give different answers.
func FuzzSupergraph(f *testing.F) {
	for _, archive := range readArchives(f) {
		for _, c := range casesOf(archive) {
			f.Add(c.sources[0].SDL, c.sources[len(c.sources)-1].SDL)
		}
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		sources := []Source{{Name: "a", SDL: a}, {Name: "b", SDL: b}}
		_, first := outcome(sources)
		if _, second := outcome(sources); first != second {
			t.Fatal(cmp.Diff(first, second))
		}
	})
}

// BenchmarkSupergraph composes about 4,000 lines: five subgraphs that each add fields to the same 40 entities.
func BenchmarkSupergraph(b *testing.B) {
	const entities = 40
	var sources []Source
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		var sdl strings.Builder
		for i := range entities {
			fmt.Fprintf(&sdl, "extend type Query { %s%d(id: ID!): T%d }\ntype T%d @key(fields: \"id\") {\n  id: ID!\n", name, i, i, i)
			for j := range 8 {
				fmt.Fprintf(&sdl, "  \"What this field holds.\"\n  %s%d(first: Int = 20): [T%d!]!\n", name, j, (i+j)%entities)
			}
			sdl.WriteString("}\n")
		}
		sources = append(sources, Source{Name: name, SDL: sdl.String() + standardLink})
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Supergraph(sources); err != nil {
			b.Fatal(err)
		}
	}
}
