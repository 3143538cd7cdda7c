// Package tsql lets tests judge a statement for SQL Server without a server. teesql parses it, and
// rules refuse what that lenient parser, or Babelfish, accepts and SQL Server does not.
package tsql

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/sqlc-dev/teesql/ast"
	"github.com/sqlc-dev/teesql/parser"
)

// collatedColumn is the one form of COLLATE that queries use. teesql cannot read any, so it is
// taken out first.
var collatedColumn = regexp.MustCompile(`" COLLATE (Latin1_General_BIN2|DATABASE_DEFAULT)\b`)

// Check returns every reason why SQL Server would refuse the statement, each after its rule's name.
func Check(statement string) error {
	script, err := parser.Parse(context.Background(), strings.NewReader(collatedColumn.ReplaceAllString(statement, `"`)))
	if err != nil {
		return fmt.Errorf("syntax: %w", err)
	}
	problems := []error{CheckParameters(statement), balanced(statement)}
	walk(reflect.ValueOf(script), func(node any) {
		for _, rule := range rules {
			if problem := rule.check(node); problem != "" {
				problems = append(problems, errors.New(rule.name+": "+problem))
			}
		}
	})
	return errors.Join(problems...)
}

// walk visits every node of a tree. teesql has no visitor.
func walk(v reflect.Value, visit func(node any)) {
	switch v.Kind() {
	case reflect.Interface:
		walk(v.Elem(), visit)
	case reflect.Pointer:
		if !v.IsNil() {
			visit(v.Interface())
			walk(v.Elem(), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[ast.Fragment]() {
			return
		}
		for field, value := range v.Fields() {
			if field.IsExported() {
				walk(value, visit)
			}
		}
	}
}

// maxParameters is SQL Server's 2,100, less the two that sp_executesql takes itself.
const maxParameters = 2098

// CheckParameters is the one rule that a statement's Shape does not decide.
func CheckParameters(statement string) error {
	if strings.Count(statement, "@") <= maxParameters {
		return nil
	}
	distinct := map[string]bool{}
	for _, name := range parameter.FindAllString(statement, -1) {
		distinct[name] = true
	}
	if len(distinct) > maxParameters {
		return fmt.Errorf("parameters: there are %d", len(distinct))
	}
	return nil
}

// balanced refuses an open or a stray parenthesis, which teesql can pass over.
func balanced(statement string) error {
	bare := text.ReplaceAllString(statement, "")
	if strings.Count(bare, "(") != strings.Count(bare, ")") {
		return errors.New("syntax: the parentheses do not match")
	}
	return nil
}
