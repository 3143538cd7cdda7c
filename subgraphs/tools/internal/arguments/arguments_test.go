package arguments

import (
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/graph"
)

func parse(t testing.TB, text string) Document {
	t.Helper()
	document, err := Parse(graph.JSON(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return document
}

func TestCanonicalText(t *testing.T) {
	for want, spellings := range map[string][]string{
		`1`:                                 {`1.0`, `1e0`, `10E-1`, `0.01e+2`},
		`0`:                                 {`-0`, `0.000`, `0e99`},
		`-1200`:                             {`-1.2e3`, `-1200.00`},
		`0.0015`:                            {`15e-4`, `0.00150`},
		`12.5`:                              {`125e-1`},
		`1e21`:                              {`1000000000000000000000`, `10.0e20`},
		`25e-31`:                            {`2.5E-30`},
		`123456789012345678901234567890123`: {`1.23456789012345678901234567890123e32`},
		`"é/<😀"`:                            {`"\u00e9\/\u003c\ud83d\ude00"`},
		`{"a":[1,{"b":null,"c":""}],"d":2}`: {`{ "d": 2.0, "a": [1, {"c": "", "b": null}] }`},
	} {
		for _, spelling := range append(spellings, want) {
			if got := parse(t, spelling).Text(); string(got) != want {
				t.Errorf("%s gives %s, want %s", spelling, got, want)
			}
		}
	}
}

func TestParseBoundsItsWork(t *testing.T) {
	for want, text := range map[string]string{
		"1048576 bytes":  `"` + strings.Repeat("x", maxBytes) + `"`,
		"64 levels":      strings.Repeat("[", 66) + strings.Repeat("]", 66),
		"1000 digits":    strings.Repeat("9", 1001),
		"or an exponent": `1e99999999999999999999`,
		"must be JSON":   `{"a": }`,
	} {
		if _, err := Parse(graph.JSON(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func FuzzCanonicalNumber(f *testing.F) {
	f.Add("-120.50e-7")
	f.Fuzz(func(t *testing.T, text string) {
		document, err := Parse(graph.JSON(text))
		if err != nil || !strings.ContainsAny(text[:1], "-0123456789") {
			return
		}
		was, _ := new(big.Rat).SetString(strings.TrimSpace(text))
		is, ok := new(big.Rat).SetString(string(document.Text()))
		if !ok || was.Cmp(is) != 0 {
			t.Errorf("%s became %s", text, document.Text())
		}
	})
}

func TestValidateNamesThePlace(t *testing.T) {
	for _, c := range []struct {
		schema, document string
		want             []string
	}{
		{`{"required": ["b", "a"]}`, `{}`, []string{"a: is required", "b: is required"}},
		{`{"additionalProperties": false}`, `{"x": 1}`, []string{"x: is not a known property"}},
		{`{"items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"type": "integer"}}}`, `[1.0, "2"]`, []string{"1: got string, want integer"}},
		{`{"const": 9007199254740993}`, `9007199254740993`, nil},
		{`{"oneOf": [{"type": "null"}, {"required": ["id"]}]}`, `{}`, []string{": fits none of the allowed forms (got object, want null; id is required)"}},
		{`{"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "null"}]}`, `[1]`, []string{"0: got number, want null"}},
		{`{"items": {"pattern": "^(?!\\.)[\\w.]+$"}}`, `["a.b", ".a"]`, []string{`1: '.a' does not match pattern '^(?!\\.)[\\w.]+$'`}},
	} {
		schema, err := Compile(graph.JSON(c.schema))
		if err != nil {
			t.Fatalf("%s: %v", c.schema, err)
		}
		var got []string
		for _, problem := range schema.Validate(parse(t, c.document)) {
			got = append(got, strings.Join(problem.Path, "/")+": "+problem.Message)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", c.schema, diff)
		}
	}
}

func TestCompileLoadsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, keyword := range []string{"$ref", "$schema"} {
		for _, address := range []string{server.URL + "/schema.json", "file://" + filepath.ToSlash(file)} {
			if _, err := Compile(graph.EncodeJSON(map[string]string{keyword: address})); err == nil || !strings.Contains(err.Error(), "nothing outside the schema is loaded") {
				t.Errorf("%s %s: got %v", keyword, address, err)
			}
		}
	}
}

func TestSchemasMeanWhatTheirAuthorsMeant(t *testing.T) {
	for schema, documents := range map[graph.JSON][2]string{
		`{"required": null, "properties": {"a": {"type": "string", "enum": null}}}`: {`{"a": "x"}`, `{"a": 1}`},
		`{"properties": {"const": {"const": null, "format": null}}}`:                {`{"const": null}`, `{"const": 1}`},
		`{"items": [{"type": "string"}], "additionalItems": false}`:                 {`["x"]`, `["x", 1]`},
		`{"pattern": "^\\S+$"}`:       {`"é😀"`, `"a\u00a0b"`},
		`{"pattern": "^(?!x)\\S+$"}`:  {`"é😀"`, `"a\ufeffb"`},
		`{"pattern": "^(?!x)a$"}`:     {`"a"`, `"a\n"`},
		`{"pattern": "^[\\w\\s-]+$"}`: {`"a\u3000-\u000b"`, `"a!"`},
		`{"pattern": "^[^\\S\\n]$"}`:  {`"\u2003"`, `"\n"`},
		`{"pattern": "^.[.]\\.$"}`:    {`"a.."`, `"\r.."`},
		`{"pattern": "^[^]\\\\s$"}`:   {`"\n\\s"`, `"\n\\ "`},
	} {
		compiled, err := Compile(schema)
		if err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		if good, bad := compiled.Validate(parse(t, documents[0])), compiled.Validate(parse(t, documents[1])); len(good) > 0 || len(bad) == 0 {
			t.Errorf("%s: got %v for %s, and %v for %s", schema, good, documents[0], bad, documents[1])
		}
	}
}
