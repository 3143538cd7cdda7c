package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// codesTable has the codes of each adopted service. A database that was never adopted lacks it.
const codesTable = "RungraphCodes"

// Mapping is Codes, with the one that is written for each member.
type Mapping struct {
	Codes Codes
	// Written maps an enum's name, and then a member, to its code.
	Written map[string]map[string]string
}

// FreeCode is a code that Complete gave to a member that had none.
type FreeCode struct{ Enum, Member, Code string }

func (m *Mapping) add(enum, code, member string, written bool) {
	if m.Codes == nil {
		m.Codes, m.Written = Codes{}, map[string]map[string]string{}
	}
	if m.Codes[enum] == nil {
		m.Codes[enum], m.Written[enum] = map[string]string{}, map[string]string{}
	}
	if m.Codes[enum][code] = member; written {
		m.Written[enum][member] = code
	}
}

// Complete returns a mapping in which every member has one code to write. It fails for a member that has
// several codes and none marked. A mapping with no Codes stands for our own.
func (m Mapping) Complete(enums []Enum) (whole Mapping, free []FreeCode, problems []string) {
	for _, enum := range enums {
		given := m.Codes[enum.Name]
		for _, member := range enum.Members {
			codes := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(code string) bool { return given[code] != member })
			written, marked := m.Written[enum.Name][member]
			if len(codes) > 1 && !marked {
				problems = append(problems, fmt.Sprintf("%s of %s has the codes %s; mark the one to write, as in `%s: %[1]s (write)`",
					member, enum.Name, strings.Join(codes, ", "), codes[0]))
			}
			for _, code := range codes {
				whole.add(enum.Name, code, member, len(codes) == 1 || code == written)
			}
		}
		for _, member := range enum.Members {
			if !slices.Contains(slices.Collect(maps.Values(given)), member) {
				code := freeCode(enum, member, whole.Codes[enum.Name])
				if whole.add(enum.Name, code, member, true); m.Codes != nil {
					free = append(free, FreeCode{enum.Name, member, code})
				}
			}
		}
	}
	return whole, free, problems
}

// freeCode is above every integer that is taken, since a gap may be a code that was once in use.
func freeCode(enum Enum, member string, taken map[string]string) string {
	codes := slices.Collect(maps.Keys(taken))
	if enum.Text {
		code := pascalCase(member)
		for n := 2; slices.ContainsFunc(codes, func(other string) bool { return strings.EqualFold(other, code) }); n++ {
			code = pascalCase(member) + strconv.Itoa(n)
		}
		return code
	}
	greatest := 0
	for _, code := range codes {
		number, _ := strconv.Atoi(code) // the file's reader has checked it
		greatest = max(greatest, number)
	}
	return strconv.Itoa(greatest + 1)
}

// LoadCodes reads what adoptions have stored. Call it before Service.
func (d *Database) LoadCodes(ctx context.Context) error {
	tables, err := d.tableNames(ctx, d.readers)
	if err != nil || !tables[strings.ToLower(codesTable)] || d.config.Attach {
		return err
	}
	d.adopted = map[string]Mapping{}
	query := `SELECT "Service", "Enum", "Code", "Member", "Written" FROM ` + qualified(d.dialect, codesTable)
	return eachRow(ctx, d.readers, query, nil, func(rows *sql.Rows) error {
		var service, enum, code, member string
		var written int
		err := rows.Scan(&service, &enum, &code, &member, &written)
		mapping := d.adopted[service]
		mapping.add(enum, code, member, written == 1)
		d.adopted[service] = mapping
		return err
	})
}

func createCodes(dialect ddl.Dialect) string {
	text := "varchar(64) NOT NULL"
	if dialect == ddl.SQLServer {
		text = "n" + text
	}
	return fmt.Sprintf(`CREATE TABLE %s ("Service" %s, "Enum" %[2]s, "Code" %[2]s, "Member" %[2]s, "Written" int NOT NULL)`, qualified(dialect, codesTable), text)
}

// codeInserts stores the part of a complete mapping that the rows' tables use.
func (db *DB) codeInserts(m Mapping, rows []Row) (statements []string) {
	stored := map[string]bool{}
	for _, c := range db.binding.enumColumns(rows) {
		enum := c.codes.enum
		if stored[enum] {
			continue
		}
		stored[enum] = true
		var values []string
		for _, code := range slices.Sorted(maps.Keys(m.Codes[enum])) {
			member, written := m.Codes[enum][code], 0
			if m.Written[enum][member] == code {
				written = 1
			}
			values = append(values, fmt.Sprintf("('%s', '%s', %s, '%s', %d)", db.service, enum, db.binding.AppendString(nil, code), member, written))
		}
		statements = append(statements, fmt.Sprintf(`INSERT INTO %s ("Service", "Enum", "Code", "Member", "Written") VALUES %s`,
			db.binding.tableName(codesTable), strings.Join(values, ", ")))
	}
	return statements
}
