package tsql

import (
	"fmt"
	"strings"

	"github.com/sqlc-dev/teesql/ast"
)

// A rule's check describes what is wrong with a node, or returns "".
type rule struct {
	name  string
	check func(node any) string
}

var rules = []rule{
	{"one statement", on(oneStatement)},
	{"quoted columns", on(quotedColumn)},
	{"offset", on(offsetHasOrder)},
	{"for clause", on(noForClause)},
	{"fetch", on(fetchesRows)},
	{"derived order", on(derivedOrderHasLimit)},
	{"sort columns", on(distinctSortColumns)},
	{"derived columns", on(derivedColumnsAreNamed)},
	{"inserted rows", on(fewInsertedRows)},
	{"digits", on(fewDigits)},
}

// on applies a check to the nodes of its type.
func on[N any](check func(N) string) func(any) string {
	return func(node any) string {
		if node, ok := node.(N); ok {
			return check(node)
		}
		return ""
	}
}

// teesql reads what follows a statement, such as LIMIT 1 or ON CONFLICT, as another statement.
func oneStatement(script *ast.Script) string {
	count := 0
	for _, batch := range script.Batches {
		count += len(batch.Statements)
	}
	if count != 1 {
		return fmt.Sprintf("there are %d", count)
	}
	return ""
}

// A bare word is a reserved one, such as Index or Commit, or another dialect's TRUE or rowid.
func quotedColumn(column *ast.ColumnReferenceExpression) string {
	for _, part := range identifiers(column) {
		if part.QuoteType != "DoubleQuote" && part.QuoteType != "SquareBracket" && part.Value != "microsecond" { // which teesql takes for a column
			return part.Value + " is bare"
		}
	}
	return ""
}

func identifiers(column *ast.ColumnReferenceExpression) []*ast.Identifier {
	if column.MultiPartIdentifier == nil { // the * of COUNT(*)
		return nil
	}
	return column.MultiPartIdentifier.Identifiers
}

// columnName returns the name that an expression has by itself, in lower case, or "".
func columnName(expression ast.ScalarExpression) string {
	column, ok := expression.(*ast.ColumnReferenceExpression)
	if !ok || len(identifiers(column)) == 0 {
		return ""
	}
	parts := identifiers(column)
	return strings.ToLower(parts[len(parts)-1].Value)
}

func offsetHasOrder(query *ast.QuerySpecification) string {
	if query.OffsetClause != nil && query.OrderByClause == nil {
		return "OFFSET needs ORDER BY"
	}
	return ""
}

func noForClause(query *ast.QuerySpecification) string {
	if query.ForClause != nil {
		return "FOR is for cursors, XML and JSON"
	}
	return ""
}

func fetchesRows(offset *ast.OffsetClause) string {
	if count, ok := offset.FetchExpression.(*ast.IntegerLiteral); ok && count.Value == "0" {
		return "FETCH NEXT needs a count above 0"
	}
	return ""
}

func derivedOrderHasLimit(table *ast.QueryDerivedTable) string {
	const problem = "ORDER BY in a derived table needs OFFSET or TOP"
	for expression := table.QueryExpression; ; {
		switch query := expression.(type) {
		case *ast.BinaryQueryExpression:
			if query.OrderByClause != nil {
				return problem
			}
			expression = query.FirstQueryExpression
		case *ast.QuerySpecification:
			if query.OrderByClause != nil && query.OffsetClause == nil && query.TopRowFilter == nil {
				return problem
			}
			return ""
		default:
			return ""
		}
	}
}

func distinctSortColumns(order *ast.OrderByClause) string {
	seen := map[string]bool{}
	for _, element := range order.OrderByElements {
		column, ok := element.Expression.(*ast.ColumnReferenceExpression)
		if !ok {
			continue
		}
		var name string
		for _, part := range identifiers(column) {
			name += "." + strings.ToLower(part.Value)
		}
		if seen[name] {
			return name[1:] + " is repeated"
		}
		seen[name] = true
	}
	return ""
}

func derivedColumnsAreNamed(table *ast.QueryDerivedTable) string {
	if len(table.Columns) > 0 {
		return ""
	}
	expression := table.QueryExpression
	for union, ok := expression.(*ast.BinaryQueryExpression); ok; union, ok = expression.(*ast.BinaryQueryExpression) {
		expression = union.FirstQueryExpression
	}
	query, ok := expression.(*ast.QuerySpecification)
	if !ok {
		return ""
	}
	seen := map[string]bool{}
	for i, element := range query.SelectElements {
		selected, ok := element.(*ast.SelectScalarExpression)
		if !ok {
			continue
		}
		name := columnName(selected.Expression)
		if selected.ColumnName != nil {
			name = strings.ToLower(selected.ColumnName.Value)
		}
		switch {
		case name == "":
			return fmt.Sprintf("column %d has no name", i+1)
		case seen[name]:
			return name + " is repeated"
		}
		seen[name] = true
	}
	return ""
}

func fewInsertedRows(values *ast.ValuesInsertSource) string {
	if len(values.RowValues) > 1000 {
		return fmt.Sprintf("there are %d, and 1,000 is the most", len(values.RowValues))
	}
	return ""
}

func fewDigits(number *ast.NumericLiteral) string {
	if len(strings.TrimPrefix(strings.Replace(number.Value, ".", "", 1), "0")) > 38 {
		return "a number with no exponent has at most 38"
	}
	return ""
}
