package compose

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// Loading renames Federation's directives to these, which a subgraph's own cannot be mistaken for.
const (
	federationPrefix = "federation__"

	dirKey             = federationPrefix + "key"
	dirRequires        = federationPrefix + "requires"
	dirProvides        = federationPrefix + "provides"
	dirExternal        = federationPrefix + "external"
	dirExtends         = federationPrefix + "extends"
	dirShareable       = federationPrefix + "shareable"
	dirOverride        = federationPrefix + "override"
	dirInterfaceObject = federationPrefix + "interfaceObject"
	dirCompose         = federationPrefix + "composeDirective"
	dirTag             = federationPrefix + "tag"
	dirInaccessible    = federationPrefix + "inaccessible"
	dirAuthenticated   = federationPrefix + "authenticated"
	dirRequiresScopes  = federationPrefix + "requiresScopes"
	dirPolicy          = federationPrefix + "policy"
	dirContext         = federationPrefix + "context"
	dirFromContext     = federationPrefix + "fromContext"
	dirCost            = federationPrefix + "cost"
	dirListSize        = federationPrefix + "listSize"
)

const (
	apolloSpecs    = "https://specs.apollo.dev/"
	federationSpec = apolloSpecs + "federation"
	linkSpec       = apolloSpecs + "link"
)

// introducedIn gives the minor version of Federation 2 that added each directive.
var introducedIn = map[string]int{
	"key": 0, "requires": 0, "provides": 0, "external": 0, "extends": 0,
	"shareable": 0, "override": 0, "tag": 0, "inaccessible": 0,
	"composeDirective": 1, "interfaceObject": 3, "authenticated": 5, "requiresScopes": 5,
	"policy": 6, "context": 8, "fromContext": 8, "cost": 9, "listSize": 9, "cacheTag": 12,
}

var importableTypes = []string{"FieldSet", "Scope", "Policy", "ContextFieldValue"}

//go:embed federation.graphql
var federationSDL string

// The definitions are shared by all compositions, and must not be changed.
var (
	federationDirectives = sync.OnceValue(func() ast.DirectiveDefinitionList { return mustParse(federationSDL).Directives })
	prelude              = sync.OnceValue(validator.PreludeDocument)
)

func mustParse(embedded string) *ast.SchemaDocument {
	doc, err := parser.ParseSchema(&ast.Source{Input: embedded})
	if err != nil {
		panic(err)
	}
	return doc
}

func shortName(directive string) string {
	return strings.TrimPrefix(directive, federationPrefix)
}

// argument returns the text of a scalar argument, or "" if it or its directive is absent or null.
func argument(directive *ast.Directive, name string) string {
	if directive == nil {
		return ""
	}
	if arg := directive.Arguments.ForName(name); arg != nil && arg.Value.Kind != ast.NullValue {
		return arg.Value.Raw
	}
	return ""
}

// items returns the elements of a list. GraphQL reads any other value as a list of one.
func items(value *ast.Value) []*ast.Value {
	if value.Kind != ast.ListValue {
		return []*ast.Value{value}
	}
	return each(value.Children, func(child *ast.ChildValue) *ast.Value { return child.Value })
}

// texts returns the strings of a list argument.
func texts(directive *ast.Directive, name string) []string {
	if arg := directive.Arguments.ForName(name); arg != nil && arg.Value.Kind != ast.NullValue {
		return each(items(arg.Value), func(v *ast.Value) string { return v.Raw })
	}
	return nil
}

func isString(value *ast.Value) bool {
	return value != nil && (value.Kind == ast.StringValue || value.Kind == ast.BlockValue)
}

const (
	queryType        = "Query"
	mutationType     = "Mutation"
	subscriptionType = "Subscription"
)

type root struct {
	operation ast.Operation
	name      string
}

var roots = []root{{ast.Query, queryType}, {ast.Mutation, mutationType}, {ast.Subscription, subscriptionType}}

func isRoot(name string) bool {
	return slices.ContainsFunc(roots, func(r root) bool { return r.name == name })
}
