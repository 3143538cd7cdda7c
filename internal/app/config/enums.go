package config

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
)

// ReadEnums reads a file that maps each enum's stored codes to its members. A code that is left
// without a member reads as UNKNOWN.
func ReadEnums(path string, enums []store.Enum) (store.Codes, error) {
	d, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	entries, err := d.entries(d.root, "the file")
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s maps no enum; `rungraph check` prints a file to fill in", path)
	}
	var names []string
	for _, enum := range enums {
		names = append(names, enum.Name)
	}

	codes := store.Codes{}
	for _, entry := range entries {
		name, ok := match(entry.name, names)
		if !ok {
			return nil, d.errorAt(entry.key, "unknown enum %q; the enums are %s", entry.name, strings.Join(names, ", "))
		}
		if codes[name] != nil {
			return nil, d.errorAt(entry.key, "%s is mapped twice", name)
		}
		if codes[name], err = d.readCodes(entry, enums[slices.Index(names, name)]); err != nil {
			return nil, err
		}
	}
	return codes, nil
}

func (d *document) readCodes(section entry, enum store.Enum) (map[string]string, error) {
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
		if member, ok := match(written, enum.Members); ok {
			members[code] = member
		} else if written != "" && !strings.EqualFold(written, graph.Unknown) {
			return nil, d.errorAt(entry.value, "%s has no member %q; its members are %s", enum.Name, written, strings.Join(enum.Members, ", "))
		}
	}
	return members, nil
}

// WriteEnums writes the codes in use as a file for ReadEnums, with their members where known.
func WriteEnums(w io.Writer, enums []store.Enum, uses []store.CodeUse) error {
	var text strings.Builder
	text.WriteString("# Give each stored code its member, and pass this file to --enums.\n# A code with no member reads as UNKNOWN.\n")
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
