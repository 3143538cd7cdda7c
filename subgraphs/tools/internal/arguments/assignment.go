package arguments

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// separator lies between a name and its value: the name's own closing quote or bracket, a type, and the sign.
	separator = regexp.MustCompile(`^\\*["']?\]?[ \t]*(?::[ \t]*(?:str|string|String)[ \t]*=|:=|=>|\?=|[=:])[ \t]*`)
	scheme    = regexp.MustCompile(`^(?i:basic|bearer|token) +`)
	// opening is a quote, after a language's prefix. It has backslashes if it is itself inside a string.
	opening = regexp.MustCompile(`^[$@brufBRUF]?(\\*)(["'])`)
	// startOfLine is what may stand before a name that has the rest of its line.
	startOfLine = regexp.MustCompile(`^\s*(?:- +|export +|ENV +)?["']?$`)
	// quotedPair is what stands before a quoted name and value that are one argument, and no command.
	quotedPair = regexp.MustCompile(`(?:-e|--env|-H|--header|--from-literal|--build-arg|--set|echo|set|^\s*-)[ =]*["']$`)
	nextPair   = regexp.MustCompile(`[;&][A-Za-z][\w ]*=`)
	nextStep   = regexp.MustCompile(`;\s|;$|\s(?:&&|\|\|?)\s|\s#`)
	reference  = regexp.MustCompile(`^(?:(?:self|this|os|process|env|config|settings|secrets|var|args|req|request)\.[\w.]+$|[A-Za-z_][\w.:]*(?:\(.*\)|\[.*\]))`)
	blockStart = regexp.MustCompile(`^[|>][+-]?\r?\n`)
	keywords   = []string{"true", "false", "null", "none", "nil", "undefined", "str", "string", "bool", "boolean", "await", "new"}
)

// place is where a value begins.
type place struct {
	// before is the line up to the name, or its end if it is long. sign is what follows the name, and rest the text from the value on.
	before, sign, rest string
	// inside is the quote that is open on the line, or 0.
	inside byte
	// unsure is set if an earlier line left a quote open.
	unsure bool
}

func isNameByte(c byte) bool {
	return c == '_' || c == '-' || c == '.' || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}

// assignments replaces the values that are given to secret names.
func (r redactor) assignments(text string) string {
	const longestLead = 80
	var clean strings.Builder
	var p place
	done, line := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			line, p = i+1, place{unsure: p.unsure || p.inside != 0}
		case c == '\\' && p.inside != '\'' && !strings.HasPrefix(text[i:], "\\\n"):
			i++
		case c == p.inside:
			p.inside = 0
		case (c == '"' || c == '\'') && p.inside == 0:
			p.inside = c
		case isNameByte(c):
			start := i
			for i+1 < len(text) && isNameByte(text[i+1]) {
				i++
			}
			if p.sign = r.signAfter(text[start:i+1], text[i+1:]); p.sign == "" {
				continue
			}
			at := i + 1 + len(p.sign)
			p.before, p.rest = text[max(line, start-longestLead):start], text[at:]
			if p.sign[0] == p.inside {
				p.inside = 0
			}
			shown, length := p.value()
			clean.WriteString(text[done:at] + shown)
			done, i = at+length, at+length-1
		}
	}
	if done == 0 {
		return text
	}
	return clean.String() + text[done:]
}

// signAfter returns what joins a secret name to a value, or nothing.
func (r redactor) signAfter(name, rest string) string {
	next := strings.TrimLeft(rest[:min(len(rest), 40)], "\\\"'] \t")
	signed, flag := next != "" && strings.IndexByte("=:?", next[0]) >= 0, strings.HasPrefix(name, "--")
	if (!signed && !flag) || (!r.isSecret(name) && name != "sig") {
		return ""
	}
	if flag && strings.HasPrefix(rest, " ") && !signed {
		if value := strings.TrimLeft(rest, " "); !strings.HasPrefix(value, "--") {
			return rest[:len(rest)-len(value)]
		}
	}
	sign := separator.FindString(rest)
	if after := rest[len(sign):]; strings.HasPrefix(after, "= ") || strings.HasPrefix(after, ":") || strings.HasPrefix(after, "//") {
		return "" // a comparison, a path in a language, or a URL's scheme
	}
	return sign
}

// value returns what stands in for the start of the text, and how much of it.
func (p place) value() (shown string, length int) {
	open := opening.FindStringSubmatch(p.rest)
	switch {
	case open == nil:
	case open[1] == "" && open[2][0] == p.inside && (len(p.rest) == len(open[0]) || strings.IndexByte(" \t\r\n;&|),+", p.rest[len(open[0])]) >= 0):
		return "", 0 // the quote closes the string that has the name
	default:
		if shown, length = p.quoted(len(open[0]), len(open[1]), open[2][0]); length > 0 {
			return shown, length
		}
		p.rest, shown, length = p.rest[len(open[0]):], open[0], len(open[0])
	}
	word := scheme.FindString(p.rest)
	p.rest = p.rest[len(word):]
	value, size := p.bare()
	return shown + word + value, length + len(word) + size
}

// quoted reads a value from after its opening quote. Strings that touch it belong to it. The length is 0 if it never closes.
func (p place) quoted(start, escapes int, quote byte) (shown string, length int) {
	end := closing(p.rest, start, escapes, quote)
	if end < 0 {
		return "", 0
	}
	closer, joined := p.rest[end-escapes:end+1], false
	for end++; escapes == 0 && end < len(p.rest) && p.rest[end] != p.inside; joined = true {
		if c := p.rest[end]; c == '\\' && strings.HasPrefix(p.rest[end:], `\'`) {
			end += 2
		} else if isNameByte(c) && c != '.' {
			end++
		} else if next := closing(p.rest, end+1, 0, c); (c == '"' || c == '\'') && next >= 0 {
			end = next + 1
		} else {
			break
		}
	}
	value := strings.TrimSuffix(p.rest[start:end], closer)
	word := scheme.FindString(value)
	// Single quotes are data inside double ones, and a shell takes \' for the end of its own.
	expands := quote == '"' || p.inside == '"'
	bare := p.unsure || p.inside == quote || (joined && quote == '"') || (quote == '\'' && strings.Contains(strings.ReplaceAll(value, `'\''`, ""), `\'`))
	return p.rest[:start] + word + cut(value[len(word):], expands, bare && escapes == 0) + closer, end
}

// closing returns the position of the quote that ends a string, or -1.
func closing(text string, from, escapes int, quote byte) int {
	if quote != '"' && quote != '\'' {
		return -1
	}
	backslashes := 0
	for i := from; i < len(text); i++ {
		// Between a shell's single quotes, a backslash is an ordinary character.
		lastOfWord := quote == '\'' && escapes == 0 && (i+1 == len(text) || strings.IndexByte("\r\n;\\", text[i+1]) >= 0)
		if text[i] == quote && (backslashes%(2*escapes+2) == escapes || lastOfWord) {
			return i
		}
		if backslashes++; text[i] != '\\' {
			backslashes = 0
		}
	}
	return -1
}

// bare reads a value that has no quotes of its own.
func (p place) bare() (shown string, length int) {
	const longestValue = 8 << 10
	line, _, _ := strings.Cut(p.rest[:min(len(p.rest), longestValue)], "\n")
	line = strings.TrimRight(line, " \t\r")
	ownLine, spaced := startOfLine.MatchString(p.before) && p.inside == 0, strings.HasSuffix(p.sign, " ") && strings.ContainsAny(p.sign, "=:")
	value := p.word(line)
	switch {
	case ownLine && spaced && blockStart.MatchString(p.rest):
		return p.block()
	case reference.MatchString(value+line[len(value):min(len(line), len(value)+200)]) && strings.ContainsAny(line[:min(len(line), len(value)+1)], "(["),
		reference.MatchString(value), slices.Contains(keywords, strings.ToLower(value)), strings.HasPrefix(line, "{{"), spaced && len(line) < 3 && strings.ContainsAny(line, "{[("):
		return "", 0
	case p.inside != 0 && quotedPair.MatchString(p.before):
		value = line[:cmp.Or(max(0, closing(line, 0, 0, p.inside)), len(value))]
		return cut(value, p.inside == '"', false), len(value)
	case ownLine && (spaced || !strings.ContainsAny(line, " \t")):
		end := nextStep.FindStringIndex(line)
		if value = line; end != nil {
			value = line[:end[0]]
		}
		if end = nextPair.FindStringIndex(value); end != nil && !spaced {
			value = value[:end[0]]
		}
	}
	return cut(value, true, true), len(value)
}

// word returns the start of a line up to where a shell, a URL or a call would end a value.
func (p place) word(line string) string {
	ends := " \t\r;&|<>()\"'"
	if strings.HasSuffix(p.before, "?") || strings.HasSuffix(p.before, "&") {
		ends += "#"
	}
	end := 0
	for end < len(line) && strings.IndexByte(ends, line[end]) < 0 {
		switch rest := line[end:]; {
		case strings.HasPrefix(rest, `\"`) && p.inside != 0, strings.HasPrefix(rest, `\n`) && p.inside != 0:
			return line[:end]
		case rest[0] == '\\' && len(rest) > 1:
			end += 2
		case rest[0] == '`' || strings.HasPrefix(rest, "$(") || strings.HasPrefix(rest, "${{"):
			at := substitution.FindStringIndex(rest)
			if at == nil || at[0] != 0 {
				return line[:end]
			}
			end += at[1]
		default:
			end++
		}
	}
	if strings.Contains(line[:end], "${") {
		return line[:end]
	}
	return strings.TrimRight(line[:end], ",}")
}

// block reads YAML's form for a value of several lines.
func (p place) block() (shown string, length int) {
	head := blockStart.FindString(p.rest)
	indent, end := len(p.before), len(head)
	for line := range strings.Lines(p.rest[end:]) {
		if content := strings.TrimLeft(line, " "); len(line)-len(content) <= indent && strings.TrimSpace(line) != "" {
			break
		}
		end += len(line)
	}
	body := strings.TrimRight(p.rest[len(head):end], " \r\n")
	if body == "" {
		return "", 0
	}
	return head + strings.Repeat(" ", indent+2) + Redacted + couldRun, len(head) + len(body)
}
