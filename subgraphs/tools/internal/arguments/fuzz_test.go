package arguments

import (
	"regexp"
	"testing"
	"unicode/utf8"
)

func FuzzPattern(f *testing.F) {
	f.Add(`^(?!a)[\s-\S]\.[^]$`, "b. ")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if compiled, err := compilePattern(pattern); err == nil && compiled.String() != pattern {
			t.Errorf("%q is shown as %q", pattern, compiled)
		}
		literal, err := compilePattern("^" + regexp.QuoteMeta(text) + "$")
		if utf8.ValidString(text) && (err != nil || !literal.MatchString(text)) {
			t.Errorf("%q does not match itself: %v", text, err)
		}
	})
}
