package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/app/config"
	"github.com/rungraph/rungraph/store"
)

var enums = []store.Enum{
	{Name: "LeaseState", Members: []string{"PENDING", "GRANTED"}, Columns: []string{"CapacityLeases.State"}},
	{Name: "SideEffectClass", Members: []string{"READ", "IDEMPOTENT_WRITE"}, Columns: []string{"A.Class", "B.Class"}, Text: true},
}

func TestReadEnums(t *testing.T) {
	const text = `leaseState: {0: pending, "1": Granted, 010: GRANTED, -1: UNKNOWN}
SideEffectClass:
  RO: Read
  "Safe write": IdempotentWrite
  No: idempotent_write
  Later: # not decided
`
	want := store.Codes{
		"LeaseState":      {"0": "PENDING", "1": "GRANTED", "10": "GRANTED"},
		"SideEffectClass": {"RO": "READ", "Safe write": "IDEMPOTENT_WRITE", "No": "IDEMPOTENT_WRITE"},
	}
	for form, text := range savedForms(t, text) {
		got, err := config.ReadEnums(write(t, text), enums)
		if diff := cmp.Diff(want, got.Codes); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", form, err, diff)
		}
	}
}

func TestEnumErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                                " maps no enum",
		"\nLeaseStatus: {1: PENDING}":              `:2: unknown enum "LeaseStatus"; the enums are LeaseState, SideEffectClass`,
		"LeaseState:\n  1: PENDING\n  2: Held":     `:3: LeaseState has no member "Held"; its members are PENDING, GRANTED`,
		"LeaseState:\n  PENDING: 1":                `:2: LeaseState is stored as integers, and "PENDING" is not one`,
		"LeaseState:\n  1: PENDING\n  01: GRANTED": ":3: the code 1 of LeaseState is mapped twice",
		"LeaseState:\nleasestate:":                 ":2: LeaseState is mapped twice",
		"LeaseState: [PENDING, GRANTED]":           ":1: LeaseState must be a mapping",
	} {
		path := write(t, text+"\n")
		_, err := config.ReadEnums(path, enums)
		expectError(t, err, path, want)
	}
}

func TestWrittenEnumsReadBack(t *testing.T) {
	const odd = "a: \"b\" # é\\\n\t"
	var text strings.Builder
	err := config.WriteEnums(&text, enums, []store.CodeUse{
		{Enum: "LeaseState", Code: "7", Rows: 3},
		{Enum: "SideEffectClass", Code: "Read", Text: true, Member: "READ", Rows: 1},
		{Enum: "SideEffectClass", Code: "Read", Text: true, Member: "READ", Rows: 4},
		{Enum: "SideEffectClass", Code: odd, Text: true, Member: "READ", Rows: 1},
		{Enum: "SideEffectClass", Code: "", Text: true, Rows: 1},
	})
	if err != nil || !strings.Contains(text.String(), "\n  \"Read\": READ # rows: 5\n") {
		t.Fatalf("%v\n%s", err, &text)
	}
	got, err := config.ReadEnums(write(t, strings.Replace(text.String(), "7:", "7: Granted", 1)), enums)
	want := store.Codes{"LeaseState": {"7": "GRANTED"}, "SideEffectClass": {"Read": "READ", odd: "READ"}}
	if diff := cmp.Diff(want, got.Codes); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
