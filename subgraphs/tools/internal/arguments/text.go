package arguments

import (
	"regexp"
	"strings"
)

// couldRun follows Redacted where what was cut is a secret in one language and a command in another.
const couldRun = "[cut text could run]"

// shellSyntax is what lets a shell take text for more than one word of data.
const shellSyntax = ";&|<>`\n"

var (
	privateKey = regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)*)(?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)+)*[A-Za-z0-9+/=]+`)
	userInfo   = regexp.MustCompile(`(://[^\s/:@"']*:)([^\s/"]+)(@[\w\[])`)
	curlUser   = regexp.MustCompile(`(\bcurl\b[^\n;|&]*\s(?:-u|--user)[ =]?)(?:('[^':\n]*:)[^'\n]+|("[^":\n]*:)[^"\n$` + "`" + `]+|([\w.@-]*:)[^\s"';&|<>()$` + "`" + `]+)`)
	element    = regexp.MustCompile(`<([\w:.-]+)>([^<\n]+)</`)
)

// text replaces the secrets inside a string.
func (r redactor) text(text string) string {
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey.ReplaceAllString(text, "${1}"+Redacted)
	}
	if strings.Contains(text, "://") {
		text = replaceGroups(userInfo, text, func(part []string) string { return part[1] + cut(part[2], true, true) + part[3] })
	}
	if strings.Contains(text, "curl") {
		text = curlUser.ReplaceAllString(text, "${1}${2}${3}${4}"+Redacted)
	}
	if strings.Contains(text, "</") {
		text = replaceGroups(element, text, func(part []string) string {
			if !r.isSecret(part[1]) {
				return part[0]
			}
			return "<" + part[1] + ">" + cut(part[2], true, true) + "</"
		})
	}
	return withoutTokens(r.assignments(text))
}

func replaceGroups(pattern *regexp.Regexp, text string, replace func(groups []string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string { return replace(pattern.FindStringSubmatch(match)) })
}

var (
	substitution = regexp.MustCompile("\\$\\((?:[^()]|\\([^()]*\\))*\\)|\\$\\{\\{[^{}]*\\}\\}|\\$\\{\\w+\\}|`[^`]*`")
	variable     = regexp.MustCompile(`^(?:\$(?:env:)?[A-Z_][A-Z0-9_]*|%[A-Z_][A-Z0-9_]*%|\{\{ ?[\w. |]+ ?\}\})$`)
)

// cut returns what stands in for a value. If a shell expands it, its substitutions stay. It is bare unless it is surely inside quotes.
func cut(value string, expands, bare bool) string {
	if value == "" || (expands && variable.MatchString(value)) {
		return value
	}
	if at := substitution.FindAllStringIndex(value, -1); expands && at != nil {
		var shown strings.Builder
		done := 0
		for _, span := range at {
			shown.WriteString(cutWhole(value[done:span[0]], true, bare) + value[span[0]:span[1]])
			done = span[1]
		}
		return shown.String() + cutWhole(value[done:], true, bare)
	}
	return cutWhole(value, expands, bare)
}

func cutWhole(value string, expands, bare bool) string {
	switch {
	case value == "":
		return ""
	case bare && strings.ContainsAny(value, shellSyntax), (bare || expands) && strings.Contains(value, "$("):
		return Redacted + couldRun
	}
	return Redacted
}
