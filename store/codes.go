package store

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Codes maps an enum's name, and then a stored code, to the member that the code means. Integer
// codes are written in decimal. Several codes may mean one member.
type Codes map[string]map[string]string

// enumCodes translates one column between members and stored codes, each an int64 or a string.
type enumCodes struct {
	enum    string
	members map[any]string
	// codes begins with the one that is written.
	codes map[string][]any
	// all lists every mapped code, in order.
	all []any
	// folds is set where the database compares text without regard to case or trailing spaces.
	folds bool
}

// ownCodes are the codes that we store: 1, 2, 3… in an integer column, and PascalCase in a text one.
func ownCodes(enum graph.Enum, text bool) map[string]string {
	codes := map[string]string{}
	for i, member := range enum.Members() {
		code := strconv.Itoa(i + 1)
		if text {
			code = pascalCase(member)
		}
		codes[code] = member
	}
	return codes
}

func pascalCase(member string) (code string) {
	for word := range strings.SplitSeq(member, "_") {
		code += word[:1] + strings.ToLower(word[1:])
	}
	return code
}

func (b *binding) enumCodes(t *table, c *column, enum graph.Enum) *enumCodes {
	e := &enumCodes{
		enum:    c.field.IndirectType.Name(),
		members: map[any]string{},
		codes:   map[string][]any{},
		folds:   b.name == ddl.SQLServer,
	}
	mapping := b.config.Codes[e.enum]
	if adopted := b.adopted.Codes[e.enum]; adopted != nil && t.Specified() {
		mapping = adopted
	} else if b.config.Codes == nil {
		mapping = ownCodes(enum, c.Type == ddl.Text)
	}
	for _, written := range slices.Sorted(maps.Keys(mapping)) {
		var code any = written
		if c.Type != ddl.Text {
			number, err := strconv.ParseInt(written, 10, 32)
			if err != nil {
				continue // a text code cannot occur in this column
			}
			code = number
		}
		if member := mapping[written]; slices.Contains(enum.Members(), member) {
			e.members[code] = member
			e.codes[member] = append(e.codes[member], code)
			if written == b.adopted.Written[e.enum][member] {
				slices.Reverse(e.codes[member])
			}
			e.all = append(e.all, code)
		}
	}
	return e
}

func (e *enumCodes) member(code any) string {
	if bytes, ok := code.([]byte); ok {
		code = string(bytes)
	}
	if member, ok := e.members[code]; ok {
		return member
	}
	if text, ok := code.(string); ok && e.folds {
		for _, known := range e.all {
			if strings.EqualFold(fmt.Sprint(known), strings.TrimRight(text, " ")) {
				return e.members[known]
			}
		}
	}
	return graph.Unknown
}

// place returns text that sorts as a member's code does. A member with no code comes last.
func (e *enumCodes) place(member string) string {
	if len(e.codes[member]) == 0 {
		return "~"
	}
	if number, ok := e.codes[member][0].(int64); ok {
		return fmt.Sprintf("%011d", number-math.MinInt32)
	}
	return e.codes[member][0].(string)
}
