package ddl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Change is one statement of a migration. Table is set, and one of the other fields.
type Change struct {
	Table *Table

	Created        bool
	AddColumn      *Column
	AddIndex       *Index
	DropIndex      string
	AddPrimaryKey  *Key
	AddForeignKey  *ForeignKey
	DropConstraint string
	// Data is an INSERT, UPDATE or DELETE, in SQL that differs between the dialects only in how it quotes.
	Data string
	// Unchecked leaves the rows that predate AddForeignKey as they are.
	Unchecked bool
}

// pattern expands the placeholders of a statement's form into capturing groups.
func pattern(form string) *regexp.Regexp {
	return regexp.MustCompile("(?s)^" + strings.NewReplacer(
		"<table>", `\[dbo\]\.\[(\w+)\]`, "<name>", `\[(\w+)\]`, "<columns>", `\(([^()]+)\)`, " ", `\s+`,
	).Replace(form) + "$")
}

var (
	columnForm = pattern(`<name> (\w+)(?:\((\w+)(?:,(\d+))?\))?(?: COLLATE (\w+))? (NOT )?NULL(?: DEFAULT \((.+)\))?`)
	keyForm    = pattern(`CONSTRAINT <name> PRIMARY KEY <columns>`)
	types      = []Type{Text, GUID, Int, BigInt, Decimal, Float, Bit, Time, RowVersion}
)

// statementForms are the statements that a migration may hold. The group t marks the table that
// one changes; apply gets the other groups. One that moves data has no apply.
var statementForms = []struct {
	form  *regexp.Regexp
	apply func(c *Change, groups []string, version int) error
}{
	{pattern(`CREATE TABLE (?P<t><table>) \((.+)\)`), createTable},
	{pattern(`CREATE (UNIQUE )?INDEX <name> ON (?P<t><table>) <columns>(?: WHERE (.+))?`), createIndex},
	{pattern(`DROP INDEX <name> ON (?P<t><table>)`), dropIndex},
	{pattern(`ALTER TABLE (?P<t><table>) ADD (\[.+)`), addColumn},
	{pattern(`ALTER TABLE (?P<t><table>) ADD CONSTRAINT <name> PRIMARY KEY <columns>`), addPrimaryKey},
	{pattern(`ALTER TABLE (?P<t><table>) (WITH NOCHECK )?ADD CONSTRAINT <name> FOREIGN KEY <columns> REFERENCES <table> <columns>`), addForeignKey},
	{pattern(`ALTER TABLE (?P<t><table>) DROP CONSTRAINT <name>`), dropConstraint},
	{pattern(`(?:INSERT INTO|UPDATE|DELETE FROM) (?P<t><table>)(?: .+)?`), nil},
}

// Apply changes the schema as a SQL Server migration does, and returns its statements.
func (s *Schema) Apply(migration Migration) ([]Change, error) {
	var changes []Change
	for _, statement := range migration.Statements() {
		change, err := s.apply(statement, migration.Version)
		if err != nil {
			first, _, _ := strings.Cut(statement, "\n")
			return nil, fmt.Errorf("%s: %s: %w", migration.File, first, err)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func (s *Schema) apply(statement string, version int) (Change, error) {
	for _, candidate := range statementForms {
		groups := candidate.form.FindStringSubmatch(statement)
		if groups == nil {
			continue
		}
		at := candidate.form.SubexpIndex("t")
		name := groups[at+1]
		if strings.HasPrefix(statement, "CREATE TABLE") {
			s.Tables = append(s.Tables, &Table{Name: name, Since: version})
		}
		change := Change{Table: s.Table(name)}
		if change.Table == nil {
			return change, fmt.Errorf("there is no table %s", name)
		}
		if candidate.apply == nil {
			change.Data = statement
			return change, nil
		}
		err := candidate.apply(&change, slices.Concat(groups[1:at], groups[at+2:]), version)
		return change, err
	}
	return Change{}, errors.New("not a statement that can be translated to the other dialects")
}

func createTable(c *Change, groups []string, _ int) error {
	c.Created = true
	for line := range strings.Lines(strings.TrimSpace(groups[0])) {
		line = strings.TrimSuffix(strings.TrimSpace(line), ",")
		if key := keyForm.FindStringSubmatch(line); key != nil {
			c.Table.PrimaryKey = Key{key[1], names(key[2])}
			continue
		}
		column, err := parseColumn(line)
		if err != nil {
			return err
		}
		c.Table.Columns = append(c.Table.Columns, column)
	}
	if c.Table.Column(TenantColumn) == nil || c.Table.PrimaryKey.Name == "" {
		return fmt.Errorf("every table needs a primary key and the column %s", TenantColumn)
	}
	return nil
}

func parseColumn(text string) (*Column, error) {
	groups := columnForm.FindStringSubmatch(text)
	if groups == nil || !slices.Contains(types, Type(groups[2])) {
		return nil, fmt.Errorf("cannot read the column %q", text)
	}
	size, _ := strconv.Atoi(groups[3]) // "max" and no size are both 0
	scale, _ := strconv.Atoi(groups[4])
	return &Column{
		Name: groups[1], Type: Type(groups[2]), Size: size, Scale: scale,
		Collation: groups[5], Nullable: groups[6] == "", Default: groups[7],
	}, nil
}

func addColumn(c *Change, groups []string, _ int) (err error) {
	if c.Table.Specified() {
		return errors.New("a specified table never gains a column")
	}
	c.AddColumn, err = parseColumn(groups[0])
	c.Table.Columns = append(c.Table.Columns, c.AddColumn)
	return err
}

func createIndex(c *Change, groups []string, version int) error {
	c.AddIndex = &Index{Key: Key{groups[1], names(groups[2])}, Unique: groups[0] != "", Where: groups[3], Since: version}
	for _, name := range c.AddIndex.Columns {
		if c.Table.Column(name) == nil {
			return fmt.Errorf("there is no column %s", name)
		}
	}
	c.Table.Indexes = append(c.Table.Indexes, *c.AddIndex)
	return nil
}

func dropIndex(c *Change, groups []string, _ int) error {
	c.DropIndex = groups[0]
	c.Table.Indexes = slices.DeleteFunc(c.Table.Indexes, func(i Index) bool { return i.Name == c.DropIndex })
	return nil
}

func addPrimaryKey(c *Change, groups []string, _ int) error {
	c.AddPrimaryKey = &Key{groups[0], names(groups[1])}
	c.Table.PrimaryKey = *c.AddPrimaryKey
	return nil
}

func addForeignKey(c *Change, groups []string, _ int) error {
	c.Unchecked = groups[0] != ""
	c.AddForeignKey = &ForeignKey{Key: Key{groups[1], names(groups[2])}, Table: groups[3], References: names(groups[4])}
	c.Table.ForeignKeys = append(c.Table.ForeignKeys, *c.AddForeignKey)
	return nil
}

func dropConstraint(c *Change, groups []string, _ int) error {
	c.DropConstraint = groups[0]
	c.Table.ForeignKeys = slices.DeleteFunc(c.Table.ForeignKeys, func(k ForeignKey) bool { return k.Name == c.DropConstraint })
	return nil
}

// names turns "[A], [B]" into A and B.
func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune("[], \n", r) })
}
