package tsql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/tsql"
)

func listOf(count int, format string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(items, ", ")
}

func TestEachRuleRejectsBadSQL(t *testing.T) {
	for _, c := range []struct{ rule, statement string }{
		{"syntax", `SELECT "a" FROM "t" WHERE`},
		{"syntax", `SELECT "a" FROM "t" WHERE ("a", "b") IN ((1, 2))`},
		{"syntax", `SELECT "a" FROM "t" WHERE ("a" = 1`},
		{"one statement", ``},
		{"one statement", `SELECT 1; SELECT 2`},
		{"one statement", `SELECT "a" FROM "t" ORDER BY "a" LIMIT 1`},
		{"syntax", `INSERT INTO "t" ("a") VALUES (1) ON CONFLICT DO NOTHING`},
		{"one statement", `INSERT INTO "t" ("a") VALUES (1) RETURNING "a"`},
		{"quoted columns", `SELECT "a" FROM "t" WHERE "b" = TRUE`},
		{"quoted columns", `SELECT t."a" FROM "t"`},
		{"quoted columns", `UPDATE "t" SET a = 1`},
		{"syntax", `SELECT "a" FROM "t" WHERE "flag"`},
		{"syntax", `SELECT "a" FROM "t" WHERE "a" COLLATE NOCASE = @p1`},
		{"offset", `SELECT "a" FROM "t" WHERE "a" = 1 OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY`},
		{"for clause", `SELECT "a" FROM "t" FOR UPDATE`},
		{"fetch", `SELECT "a" FROM "t" ORDER BY "a" OFFSET 0 ROWS FETCH NEXT 0 ROWS ONLY`},
		{"derived order", `SELECT * FROM (SELECT "a" FROM "t" ORDER BY "a") AS "d"`},
		{"derived order", `SELECT * FROM (SELECT "a" FROM "t" UNION ALL SELECT "a" FROM "u" ORDER BY "a") AS "d"`},
		{"derived order", `SELECT * FROM "u" CROSS APPLY (SELECT "a" FROM "t" ORDER BY "a") AS "d"`},
		{"sort columns", `SELECT "a" FROM "t" ORDER BY "a" DESC, "b", "A"`},
		{"derived columns", `SELECT * FROM (SELECT COUNT(*) FROM "t") AS "d"`},
		{"derived columns", `SELECT * FROM (SELECT 1, "a" FROM "t" UNION ALL SELECT 2 AS "n", "a" FROM "t") AS "d"`},
		{"derived columns", `SELECT * FROM (SELECT 1 AS "a", "t"."a" FROM "t") AS "d"`},
		{"digits", `UPDATE "t" SET "a" = 0.` + strings.Repeat("1", 39)},
		{"digits", `UPDATE "t" SET "a" = 1` + strings.Repeat("0", 38)},
		{"parameters", `SELECT "a" FROM "t" WHERE "a" IN (` + listOf(2099, "@p%d") + `)`},
		{"inserted rows", `INSERT INTO "t" ("a") VALUES ` + listOf(1001, "(%d)")},
	} {
		statements := []string{c.statement}
		if counts := c.rule == "parameters" || c.rule == "inserted rows"; !counts && c.rule != "syntax" {
			statements = append(statements, tsql.Shape(c.statement))
		}
		for _, statement := range statements {
			if err := tsql.Check(statement); err == nil || !strings.Contains(err.Error(), c.rule+": ") {
				t.Errorf("%.100s\nshould break the rule %q; got %v", statement, c.rule, err)
			}
		}
	}
}

func TestGoodSQLPasses(t *testing.T) {
	for _, statement := range []string{
		`SELECT COUNT(*), [a] FROM "t" WHERE "b" = ')' GROUP BY [a] ORDER BY [a]`,
		`SELECT * FROM (SELECT 1 AS "n", "a" FROM "t" ORDER BY "a", "b" OFFSET 0 ROWS FETCH NEXT 10 ROWS ONLY) AS "d"`,
		`SELECT * FROM (SELECT TOP 1 "a" FROM "t" ORDER BY "a") AS "d"`,
		`SELECT * FROM (SELECT COUNT(*) FROM "t") AS "d" ("n")`,
		`SELECT "a" FROM "t", "u" ORDER BY "t"."a", "u"."a"`,
		`SELECT "a" FROM "t" WHERE "a" IN (` + listOf(2098, "@p%d") + `) OR "b" IN (@p1, @p2)`,
		`UPDATE "t" SET "a" = 1e+300 WHERE "b" COLLATE Latin1_General_BIN2 + '.' = @p1 AND "c" = "d" COLLATE DATABASE_DEFAULT`,
	} {
		if err := tsql.Check(statement); err != nil {
			t.Errorf("%.100s\n%v", statement, err)
		}
	}
}

func TestAShapeHasNoValuesAndNoRepeats(t *testing.T) {
	for want, statements := range map[string][]string{
		`SELECT "key0" FROM "t" WHERE "a" = @v AND "b" LIKE @v ESCAPE '!'`: {
			`SELECT "key0" FROM "t" WHERE "a" = -1.5e-07 AND "b" LIKE N'it''s (' ESCAPE '!'`,
			`SELECT "key0" FROM "t" WHERE "a" IN (0x0F, @p1, 3) AND "b" LIKE @p12 ESCAPE '!'`,
		},
		`INSERT INTO "t" ("a", "b") VALUES (@v, @v)`: {
			`INSERT INTO "t" ("a", "b") VALUES (NULL, 1)`,
			`INSERT INTO "t" ("a", "b") VALUES (@p1, 1), (@p2, NULL), (@p3, 3)`,
		},
		`SELECT "n" FROM (VALUES (@v, CAST(@v AS decimal(6,2)))) AS "p" ("n", "k")`: {
			`SELECT "n" FROM (VALUES (0, CAST(@p1 AS decimal(6,2))), (1, CAST(@p2 AS decimal(6,2)))) AS "p" ("n", "k")`,
		},
		`SELECT * FROM (SELECT "a" FROM "t" WHERE "s" = @v UNION ALL SELECT "a" FROM "u") AS "arms"`: {
			`SELECT * FROM (SELECT "a" FROM "t" WHERE "s" = 1 UNION ALL SELECT "a" FROM "u" UNION ALL SELECT "a" FROM "t" WHERE "s" = 2) AS "arms"`,
		},
	} {
		for _, statement := range statements {
			if got := tsql.Shape(statement); got != want {
				t.Errorf("%s\nhas the shape\n%s", statement, got)
			}
		}
	}
}
