package arguments

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// format is a kind of token that is known by its look. Searching is slow, so it is tried only on a line with one of its keywords.
type format struct {
	keywords []string
	pattern  func() *regexp.Regexp
	// group holds the secret. With 0 it is the first group that matched, or else the whole match.
	group int
}

func newFormat(pattern string, group int, keywords ...string) format {
	return format{keywords, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), group}
}

// formats are Gitleaks's, and looser ones, since issuers change the length of their tokens.
var formats = sync.OnceValue(func() []format {
	all := []format{
		newFormat(`\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|npm_\w{30,}|`+
			`sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`, 0,
			"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "npm_", "sk-", "k_live_", "k_test_", "akia", "asia", "aiza", "eyj"),
		newFormat(`\bBearer +([\w.~+/=-]{16,})`, 1, "bearer "),
	}
	var library struct {
		Rules []struct {
			ID, Regex, Path string
			SecretGroup     int
			Keywords        []string
		}
	}
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &library); err != nil {
		panic(err) // it is compiled in, and a test reads it
	}
	for _, rule := range library.Rules {
		// These go by names, which assignments reads better, or take any commit's hash for a token.
		passedOver := []string{"generic-api-key", "private-key", "curl-auth-header", "curl-auth-user", "sourcegraph-access-token"}
		if rule.Path == "" && rule.Regex != "" && !slices.Contains(passedOver, rule.ID) && !strings.HasSuffix(rule.ID, "-id") {
			all = append(all, newFormat(rule.Regex, rule.SecretGroup, rule.Keywords...))
		}
	}
	return all
})

// shortestToken is below the length of any format's.
const shortestToken = 14

// withoutTokens replaces the tokens of known formats.
func withoutTokens(text string) string {
	if len(text) < shortestToken {
		return text
	}
	lower := strings.ToLower(text)
	for _, f := range formats() {
		if !f.named(lower) {
			continue
		}
		var clean strings.Builder
		for line := range strings.Lines(text) {
			if f.named(strings.ToLower(line)) {
				line = f.replace(line)
			}
			clean.WriteString(line)
		}
		text = clean.String()
	}
	return text
}

func (f format) named(lower string) bool {
	return slices.ContainsFunc(f.keywords, func(keyword string) bool { return strings.Contains(lower, keyword) })
}

func (f format) replace(line string) string {
	var clean strings.Builder
	done := 0
	for _, match := range f.pattern().FindAllStringSubmatchIndex(line, -1) {
		at := 2 * f.group
		for group := 2; at == 0 && group < len(match); group += 2 {
			if match[group] < match[group+1] {
				at = group
			}
		}
		// Some patterns have a group for a part of the token, which then goes whole.
		if match[at+1]-match[at] < shortestToken {
			at = 0
		}
		if secret := line[match[at]:match[at+1]]; !strings.ContainsAny(secret, " \t\"'`;&<>()") {
			clean.WriteString(line[done:match[at]] + Redacted)
			done = match[at+1]
		}
	}
	return clean.String() + line[done:]
}
