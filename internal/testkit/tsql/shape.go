package tsql

import (
	"regexp"
	"slices"
	"strings"
)

var (
	parameter = regexp.MustCompile(`@p\d+`)
	listOfOne = regexp.MustCompile(` IN \((@v|CAST\(@v AS \w+\))\)`)
	text      = regexp.MustCompile(`'(?:[^']|'')*'`)
)

// placeholder stands for any value.
const placeholder = "@v"

// Shape returns a statement without what depends on its data: every value is @v, and what repeats
// for each value, row or arm stands once. It is still T-SQL, and breaks the same rules, apart from
// those that count. It is meant for queries and writes, not for DDL.
func Shape(statement string) string {
	shape, _ := shapeOf(tokens(statement))
	if strings.HasPrefix(shape, "INSERT") { // where a time cannot be told from a NULL
		return strings.ReplaceAll(shape, "CAST(@v AS datetimeoffset)", placeholder)
	}
	return listOfOne.ReplaceAllString(shape, " = $1")
}

// tokens splits a statement into values, parentheses, commas and the text between them.
func tokens(statement string) []string {
	var all []string
	for statement != "" {
		n, isValue := nextToken(statement)
		token := statement[:n]
		if last := len(all) - 1; isValue && (last < 1 || all[last-1] != "NEXT" || token != "0") {
			token = placeholder
		}
		all, statement = append(all, token), statement[n:]
	}
	return all
}

func nextToken(s string) (length int, isValue bool) {
	switch c := s[0]; {
	case c == '"':
		return 2 + strings.IndexByte(s[1:], '"'), false
	case c == '\'' || strings.HasPrefix(s, "N'"):
		if at := text.FindStringIndex(s); at != nil {
			return at[1], c == 'N'
		}
	case c == '@' || isDigit(c) || (c == '-' && len(s) > 1 && isDigit(s[1])):
		length = 1
		for length < len(s) && (isWord(s[length]) || s[length] == '.' || s[length-1] == 'e' && strings.IndexByte("+-", s[length]) >= 0) {
			length++
		}
		// A number too long for SQL Server stays, for its rule to find.
		return length, length <= 38
	case isWord(c):
		for length < len(s) && isWord(s[length]) {
			length++
		}
		if s[:length] == "decimal" || s[:length] == "nvarchar" { // a type keeps its size
			length = max(length, strings.IndexByte(s, ')')+1)
		}
		return length, false
	}
	return 1, false
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || c == '_' || (c|0x20 >= 'a' && c|0x20 <= 'z') }

// shapeOf joins tokens up to the parenthesis that closes their group, and returns those behind it.
func shapeOf(tokens []string) (shape string, rest []string) {
	var parts []string
	for len(tokens) > 0 && tokens[0] != ")" {
		token := tokens[0]
		tokens = tokens[1:]
		if token == "(" {
			token, tokens = shapeOf(tokens)
			token = shortened(parts, token)
			// Of the rows of a VALUES, the first stands for all.
			if n := len(parts); n >= 5 && parts[n-5] == "VALUES" && parts[n-2] == "," {
				parts = parts[:n-2]
				continue
			}
		}
		parts = append(parts, token)
	}
	return strings.Join(parts, ""), tokens[min(1, len(tokens)):]
}

// shortened returns a group in its parentheses, without the repeats that its place allows.
func shortened(before []string, group string) string {
	separator := " UNION ALL "
	if n := len(before); n >= 2 && before[n-2] == "IN" && !strings.HasPrefix(group, "SELECT") {
		separator = ", "
	} else if n >= 2 && before[n-2] == "VALUES" {
		group = strings.ReplaceAll(group, "NULL", placeholder)
	}
	var distinct []string
	for item := range strings.SplitSeq(group, separator) {
		if !slices.Contains(distinct, item) {
			distinct = append(distinct, item)
		}
	}
	return "(" + strings.Join(distinct, separator) + ")"
}
