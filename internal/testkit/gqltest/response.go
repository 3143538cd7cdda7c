// Package gqltest reads GraphQL responses in tests.
package gqltest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// Vars is an operation's variables.
type Vars = map[string]any

// Response is a parsed response. A path leads into its data, with dots: "leases.nodes.0.id".
// A "*" takes every item of a list.
type Response struct {
	Data   any           `json:"data"`
	Errors gqlerror.List `json:"errors"`

	t   testing.TB
	raw []byte
}

// Parse reads a response's JSON.
func Parse(t testing.TB, raw []byte) *Response {
	t.Helper()
	r := &Response{t: t, raw: bytes.Clone(raw)}
	decode(t, raw, r)
	return r
}

func decode(t testing.TB, text []byte, into any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
}

func (r *Response) String() string { return string(r.raw) }

// Get returns the value at a path; nil if it is null or leads through a null.
func (r *Response) Get(path string) any {
	r.t.Helper()
	if path == "" {
		return r.Data
	}
	return r.walk(r.Data, strings.Split(path, "."))
}

func (r *Response) walk(value any, steps []string) any {
	r.t.Helper()
	if len(steps) == 0 || value == nil {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		if field, ok := value[steps[0]]; ok {
			return r.walk(field, steps[1:])
		}
	case []any:
		if steps[0] == "*" {
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = r.walk(item, steps[1:])
			}
			return items
		}
		if i, err := strconv.Atoi(steps[0]); err == nil && i < len(value) {
			return r.walk(value[i], steps[1:])
		}
	}
	r.t.Fatalf("no %q in %s", strings.Join(steps, "."), r)
	return nil
}

// Text returns the scalar at a path as text, and fails if it is null.
func (r *Response) Text(path string) string {
	r.t.Helper()
	value := r.Get(path)
	if value == nil {
		r.t.Fatalf("%s is null in %s", path, r)
	}
	return fmt.Sprint(value)
}

// Texts returns the scalars of the list at a path, with nested lists flattened and nulls left out.
func (r *Response) Texts(path string) []string {
	r.t.Helper()
	return appendTexts(nil, r.Get(path))
}

func appendTexts(texts []string, value any) []string {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			texts = appendTexts(texts, item)
		}
	default:
		texts = append(texts, fmt.Sprint(value))
	}
	return texts
}

// Decode fills a Go value from the value at a path.
func (r *Response) Decode(path string, into any) {
	r.t.Helper()
	text, _ := json.Marshal(r.Get(path)) // it came from JSON
	decode(r.t, text, into)
}

// Want checks that the value at a path equals the JSON.
func (r *Response) Want(path, text string) *Response {
	r.t.Helper()
	var want any
	decode(r.t, []byte(text), &want)
	if diff := cmp.Diff(want, r.Get(path)); diff != "" {
		r.t.Errorf("%q differs (-want +got):\n%s\nerrors: %v", path, diff, r.Errors)
	}
	return r
}

// UserError is one of a payload's userErrors.
type UserError struct {
	Code, Message string
	Field         []string
}

// UserErrors returns those of every root field that selects them.
func (r *Response) UserErrors() (all []UserError) {
	r.t.Helper()
	roots, _ := r.Data.(map[string]any)
	for name, root := range roots {
		if payload, ok := root.(map[string]any); ok && payload["userErrors"] != nil {
			var own []UserError
			r.Decode(name+".userErrors", &own)
			all = append(all, own...)
		}
	}
	return all
}

// OK stops the test if there are errors or user errors.
func (r *Response) OK() *Response {
	r.t.Helper()
	if len(r.Errors) > 0 || len(r.UserErrors()) > 0 {
		r.t.Fatalf("unexpected errors in %s", r)
	}
	return r
}

// Refused checks that the one user error has the code and the dotted field, and returns its message.
// The operation must select userErrors { code field message }.
func (r *Response) Refused(code, field string) string {
	r.t.Helper()
	problems := r.UserErrors()
	if len(r.Errors) > 0 || len(problems) != 1 || problems[0].Code != code || strings.Join(problems[0].Field, ".") != field {
		r.t.Errorf("want one user error %s at %q, got %s", code, field, r)
		return ""
	}
	return problems[0].Message
}

// Failed checks that there are top-level errors, all with the code, and returns the first's message.
func (r *Response) Failed(code string) string {
	r.t.Helper()
	if len(r.Errors) == 0 {
		r.t.Errorf("want an error %s, got %s", code, r)
		return ""
	}
	for _, err := range r.Errors {
		if err.Extensions["code"] != code {
			r.t.Errorf("want only errors %s, got %s", code, r)
			break
		}
	}
	return r.Errors[0].Message
}
