package arguments

import (
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const patternTimeout = 250 * time.Millisecond

// compilePattern prefers Go's engine, which takes linear time. JSON Schema's patterns are
// ECMAScript's, though, and generated schemas often use the lookahead that Go's lacks.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = patternTimeout
	return backtracking{compiled}, nil
}

type backtracking struct{ *regexp2.Regexp }

// MatchString counts a search that runs out of time as no match.
func (b backtracking) MatchString(text string) bool {
	matched, err := b.Regexp.MatchString(text)
	return matched && err == nil
}
