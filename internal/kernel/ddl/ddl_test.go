package ddl_test

import (
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/tsql"
)

func schemas(t *testing.T) map[string]*ddl.Schema {
	t.Helper()
	all, err := ddl.Schemas()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEveryMigrationIsFitForSQLServer(t *testing.T) {
	for service := range schemas(t) {
		migrations, err := ddl.Migrations(service, ddl.SQLServer)
		if err != nil {
			t.Fatal(err)
		}
		for _, migration := range migrations {
			for _, statement := range migration.Statements() {
				if err := tsql.Check(statement); err != nil {
					t.Errorf("%s/%s: %s\n%v", service, migration.File, statement, err)
				}
			}
		}
	}
}

// keyBytes is the most that SQL Server stores for the columns. No key may hold nvarchar(max).
func keyBytes(table *ddl.Table, key ddl.Key) (total int) {
	sizes := map[ddl.Type]int{ddl.GUID: 16, ddl.Int: 4, ddl.BigInt: 8, ddl.Decimal: 17, ddl.Float: 8, ddl.Bit: 1, ddl.Time: 10, ddl.RowVersion: 8}
	for _, name := range key.Columns {
		switch column := table.Column(name); {
		case column.Type != ddl.Text:
			total += sizes[column.Type]
		case column.Size == 0:
			total += 1 << 31
		default:
			total += 2 * column.Size
		}
	}
	return total
}

// SQL Server creates a longer key with a warning, and then refuses the first long row. Babelfish has no such limit.
func TestEveryKeyFitsSQLServer(t *testing.T) {
	for _, schema := range schemas(t) {
		for _, table := range schema.Tables {
			if size := keyBytes(table, table.PrimaryKey); size > 900 {
				t.Errorf("%s can take %d bytes, and a clustered key 900", table.PrimaryKey.Name, size)
			}
			for _, index := range table.Indexes {
				if size := keyBytes(table, index.Key); size > 1700 {
					t.Errorf("%s can take %d bytes, and an index key 1,700", index.Name, size)
				}
				if strings.Contains(index.Where, "'") {
					t.Errorf("%s filters on text, which queries send as a parameter, so SQL Server would not use it", index.Name)
				}
			}
			for _, column := range table.Columns {
				if column.Type == ddl.Text && column.Size > 4000 {
					t.Errorf("%s.%s is longer than nvarchar(4000), and so must be nvarchar(max)", table.Name, column.Name)
				}
			}
		}
	}
}

func TestAForeignKeyJoinsColumnsOfOneTypeAndCollation(t *testing.T) {
	for _, schema := range schemas(t) {
		for _, table := range schema.Tables {
			for _, key := range table.ForeignKeys {
				for i, name := range key.Columns {
					from, to := table.Column(name), schema.Table(key.Table).Column(key.References[i])
					if from.TypeIn(ddl.SQLServer) != to.TypeIn(ddl.SQLServer) || from.Collation != to.Collation {
						t.Errorf("%s joins %+v to %+v", key.Name, from, to)
					}
				}
			}
		}
	}
}

func TestWhatCannotBeTranslatedIsRefused(t *testing.T) {
	const table = "CREATE TABLE [dbo].[T] (\n[TenantId] nvarchar(64) NOT NULL,\nCONSTRAINT [PK_T] PRIMARY KEY ([TenantId])\n);\n"
	for statement, want := range map[string]string{
		`TRUNCATE TABLE [dbo].[T];`:                               "not a statement",
		`CREATE INDEX [IX] ON [dbo].[U] ([TenantId]);`:            "no table U",
		`CREATE INDEX [IX] ON [dbo].[T] ([Absent]);`:              "no column Absent",
		`ALTER TABLE [dbo].[T] ADD [More] int NULL;`:              "never gains a column",
		"CREATE TABLE [dbo].[U] (\n[Id] int NOT NULL\n);":         "needs a primary key",
		"CREATE TABLE [dbo].[U] (\n[TenantId] money NOT NULL\n);": "cannot read the column",
	} {
		_, err := new(ddl.Schema).Apply(ddl.Migration{Version: 1, SQL: table + statement})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

func TestAMigrationMovesDataAndNeedsNoLastSemicolon(t *testing.T) {
	source := ddl.Migration{Version: 2, File: "0002_x.sql", SQL: `CREATE TABLE [dbo].[Notes] (
    [TenantId] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_Notes] PRIMARY KEY ([TenantId])
);
UPDATE [dbo].[Notes] SET [TenantId] = N'it''s [dbo].[x]' WHERE [TenantId] COLLATE Latin1_General_BIN2 = N'N'`}
	changes, err := new(ddl.Schema).Apply(source)
	if err != nil {
		t.Fatal(err)
	}
	for _, dialect := range []ddl.Dialect{ddl.Postgres, ddl.SQLite} {
		const want = `UPDATE "Notes" SET "TenantId" = 'it''s [dbo].[x]' WHERE "TenantId" = 'N';` + "\n"
		if got := ddl.Translate(source, changes, dialect); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got\n%s", dialect, got)
		}
	}
}
