package fieldset

import (
	"strings"
	"testing"
)

var valid = map[string]string{
	"id":                           "id",
	"{ id, region }":               "id region",
	"# why\n{id}":                  "id",
	"id # trailing":                "id",
	"owner{team{id}} name":         "owner { team { id } } name",
	`cost(unit:"$}", by:{day:1})`:  `cost(unit: "$}", by: {day:1})`,
	"job{...on Batch{size}...{a}}": "job { ... on Batch { size } ... { a } }",
	"key:id @skip(if:true)":        "key: id @skip(if: true)",
	"query fragment":               "query fragment",
}

var invalid = map[string]string{
	"":               "selects no field",
	"# only":         "selects no field",
	"id } { name":    "never opened",
	"owner { id":     "never closed",
	"{ id } { id }":  "follows the closing brace",
	"cost(unit: $u)": "variables",
	"a { ...Parts }": "named fragment Parts",
	"owner {}":       "expected at least one",
	"owner.id":       "Cannot parse",
}

func TestParse(t *testing.T) {
	for fields, want := range valid {
		if set, err := Parse(fields); err != nil || Format(set) != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", fields, Format(set), err, want)
		}
	}
	for fields, want := range invalid {
		if _, err := Parse(fields); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) fails with %v; want %q", fields, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{valid, invalid} {
		for fields := range seeds {
			f.Add(fields)
		}
	}
	f.Fuzz(func(t *testing.T, fields string) {
		set, err := Parse(fields)
		if err != nil {
			return
		}
		printed := Format(set)
		again, err := Parse(printed)
		if err != nil || Format(again) != printed {
			t.Fatalf("%q prints as %q, which reads back as %q, %v", fields, printed, Format(again), err)
		}
	})
}
