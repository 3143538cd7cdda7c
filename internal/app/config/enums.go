package config

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
)

// ReadEnums reads a file that maps each enum's stored codes to its members. A code that is left
// without a member reads as UNKNOWN.
func ReadEnums(path string, enums []store.Enum) (m store.Mapping, _ error) {
	d, err := readDocument(path)
	if err != nil {
		return m, err
	}
	entries, err := d.entries(d.root, "the file")
	if err != nil {
		return m, err
	}
	if len(entries) == 0 {
		return m, fmt.Errorf("%s maps no enum; `rungraph check` prints a file to fill in", path)
	}
	var names []string
	for _, enum := range enums {
		names = append(names, enum.Name)
	}

	m = store.Mapping{Codes: store.Codes{}, Written: map[string]map[string]string{}}
	for _, entry := range entries {
		name, ok := match(entry.name, names)
		if !ok {
			return m, d.errorAt(entry.key, "unknown enum %q; the enums are %s", entry.name, strings.Join(names, ", "))
		}
		if m.Codes[name] != nil {
			return m, d.errorAt(entry.key, "%s is mapped twice", name)
		}
		m.Written[name] = map[string]string{}
		if m.Codes[name], err = d.readCodes(entry, enums[slices.Index(names, name)], m.Written[name]); err != nil {
			return m, err
		}
	}
	return m, nil
}

// writeMark follows the member of the code that an adopted database is to be given, where it has several.
var writeMark = regexp.MustCompile(`(?i)\s*\(\s*write\s*\)$`)

func (d *document) readCodes(section entry, enum store.Enum, toWrite map[string]string) (map[string]string, error) {
	entries, err := d.entries(section.value, enum.Name)
	if err != nil {
		return nil, err
	}
	members, seen := map[string]string{}, map[string]bool{}
	for _, entry := range entries {
		code := entry.name
		if !enum.Text {
			number, err := strconv.ParseInt(strings.TrimSpace(code), 10, 32)
			if err != nil {
				return nil, d.errorAt(entry.key, "%s is stored as integers, and %q is not one; write `CODE: MEMBER`, as in `1: %s`",
					enum.Name, code, enum.Members[0])
			}
			code = strconv.FormatInt(number, 10)
		}
		if seen[code] {
			return nil, d.errorAt(entry.key, "the code %s of %s is mapped twice", code, enum.Name)
		}
		seen[code] = true

		written, err := d.text(entry.value, "the member for "+enum.Name+" "+code)
		if err != nil {
			return nil, err
		}
		if member, ok := match(writeMark.ReplaceAllString(written, ""), enum.Members); ok {
			members[code] = member
			if !writeMark.MatchString(written) {
				continue
			}
			if other, twice := toWrite[member]; twice {
				return nil, d.errorAt(entry.value, "both %s and %s are marked as the code to write for %s", other, code, member)
			}
			toWrite[member] = code
		} else if written != "" && !strings.EqualFold(written, graph.Unknown) {
			return nil, d.errorAt(entry.value, "%s has no member %q; its members are %s", enum.Name, written, strings.Join(enum.Members, ", "))
		}
	}
	return members, nil
}

// WriteEnums writes the codes in use as a file for ReadEnums, with their members where known.
func WriteEnums(w io.Writer, enums []store.Enum, uses []store.CodeUse) error {
	var text strings.Builder
	text.WriteString("# Give each stored code its member, and pass this file to --enums.\n# A code with no member reads as UNKNOWN.\n" +
		"# To adopt the database, mark one code of a member that has several, as in `3: MEMBER (write)`.\n")
	for _, enum := range enums {
		fmt.Fprintf(&text, "\n# %s\n# Members: %s\n%s:\n", strings.Join(enum.Columns, ", "), strings.Join(enum.Members, ", "), enum.Name)
		for _, use := range mergeUses(enum.Name, uses) {
			code := use.Code
			if use.Text {
				code = strconv.Quote(code)
			}
			fmt.Fprintf(&text, "  %s # rows: %d\n", strings.TrimSpace(code+": "+use.Member), use.Rows)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// mergeUses returns one use for each code of an enum, however many columns hold that code.
func mergeUses(enum string, uses []store.CodeUse) []store.CodeUse {
	var merged []store.CodeUse
	for _, use := range uses {
		if use.Enum != enum {
			continue
		}
		if at := slices.IndexFunc(merged, func(u store.CodeUse) bool { return u.Code == use.Code }); at >= 0 {
			merged[at].Rows += use.Rows
		} else {
			merged = append(merged, use)
		}
	}
	return merged
}
