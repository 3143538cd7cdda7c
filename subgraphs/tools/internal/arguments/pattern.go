package arguments

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const patternTimeout = 250 * time.Millisecond

// compilePattern prefers Go's engine, which takes linear time. JSON Schema's patterns are
// ECMAScript's, though, and generated schemas often use the lookahead that Go's lacks.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	plain := spelledOut(pattern)
	if linear, err := regexp.Compile(plain); err == nil {
		return written{linear, pattern}, nil
	}
	compiled, err := regexp2.Compile(plain, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = patternTimeout
	return written{backtracking{compiled}, pattern}, nil
}

// written shows a pattern in errors as its schema has it.
type written struct {
	jsonschema.Regexp
	pattern string
}

func (w written) String() string { return w.pattern }

// ECMAScript's \s and \S, as the insides of classes.
const (
	spaces    = "\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
	notSpaces = "\x00-\x08\x0e-\x1f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)

var (
	patternPart = regexp.MustCompile(`(?s)\\.|\.|\[(?:\\.|\[:\w+:\]|[^\]])*\]`)
	inClass     = strings.NewReplacer(`\\`, `\\`, `\s-`, spaces+`\-`, `\s`, spaces, `\S-`, notSpaces+`\-`, `\S`, notSpaces, `\b`, "\b")
	parts       = map[string]string{
		`\s`: "[" + spaces + "]", `\S`: "[" + notSpaces + "]", ".": "[^\n\r\u2028\u2029]", "[^]": "[\x00-\U0010ffff]", "[]": "[^\x00-\U0010ffff]",
	}
)

// spelledOut replaces what other engines read otherwise than ECMAScript does.
func spelledOut(pattern string) string {
	return patternPart.ReplaceAllStringFunc(pattern, func(part string) string {
		if part == "." && strings.Contains(pattern, "(?s") {
			return part
		}
		if part[0] == '[' {
			part = inClass.Replace(part)
		}
		return cmp.Or(parts[part], part)
	})
}

type backtracking struct{ *regexp2.Regexp }

// MatchString counts a search that runs out of time as no match.
func (b backtracking) MatchString(text string) bool {
	matched, err := b.Regexp.MatchString(text)
	return matched && err == nil
}
