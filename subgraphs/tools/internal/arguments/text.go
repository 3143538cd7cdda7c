package arguments

import (
	"regexp"
	"slices"
	"strings"
)

// word is one word of a shell command, with nothing in it that a shell would run. Redaction inside
// text takes no more than this, so that it cannot hide a command from the approver.
const word = "[^\\s\"'`;&|<>()$]+"

// secretForms find secrets inside a line of text. A pattern's two groups are what stays in front
// and behind. Searching is slow, so it is tried only on a line with one of its hints, in any case.
var secretForms = []struct {
	hints   []string
	pattern *regexp.Regexp
}{
	{
		[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "npm_", "sk-", "k_live_", "k_test_", "akia", "asia", "aiza", "eyj"},
		regexp.MustCompile(`()\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|npm_\w{30,}|` +
			`sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)()`),
	},
	{[]string{"authorization"}, regexp.MustCompile(`(?i)(\bauthorization["']?\s*[:=]\s*["']?(?:basic|bearer|token) +)[\w.~+/=-]+()`)},
	{[]string{"bearer "}, regexp.MustCompile(`(\bBearer +)[\w.~+/=-]{16,}()`)},
	{
		[]string{"passw", "pwd", "secret", "token", "key", "sig="},
		regexp.MustCompile(`(?i)((?:password|passwd|\bpwd|secret|token|(?:api|access|account|secret|private)[_-]?key|\bsig)` +
			`(?:=["']?|["']\s*:\s*["']))` + word + `()`),
	},
	{[]string{"--"}, regexp.MustCompile(`(?i)(--[\w-]*(?:password|token|secret|api-key) +["']?)` + word + `()`)},
	{[]string{"://"}, regexp.MustCompile("(://[^\\s/:@]*:)[^\\s/\"'`;&|<>()]+(@)")},
}

var privateKey = regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)*)(?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)+)*[A-Za-z0-9+/=]+`)

func redactText(text string) string {
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey.ReplaceAllString(text, "${1}"+Redacted)
	}
	var clean strings.Builder
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		for _, form := range secretForms {
			if slices.ContainsFunc(form.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
				line = form.pattern.ReplaceAllString(line, "${1}"+Redacted+"${2}")
			}
		}
		clean.WriteString(line)
	}
	return clean.String()
}
