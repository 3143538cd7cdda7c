package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/rungraph/rungraph/internal/kernel/textfile"
)

// document is a parsed YAML file. Its errors name the file and line. Unlike the library's, they
// never quote the text around it, which may hold a password.
type document struct {
	path    string
	root    ast.Node // nil for a file with no content
	anchors map[string]ast.Node
}

// entry is one key of a mapping.
type entry struct {
	name  string
	key   ast.Node
	value ast.Node
}

func readDocument(path string) (*document, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseBytes(text, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, fmt.Errorf("%s:%d: %s%s", path, syntax.GetToken().Position.Line, syntax.GetMessage(), textfile.YAMLHint(text))
	} else if err != nil {
		return nil, fmt.Errorf("%s is not YAML", path)
	}

	d := &document{path: path, anchors: map[string]ast.Node{}}
	for _, part := range file.Docs {
		if part.Body == nil || part.Body.Type() == ast.DirectiveType {
			continue
		}
		if d.root != nil {
			return nil, d.errorAt(part.Body, "a second YAML document begins here, and would be ignored; remove the ---")
		}
		d.root = part.Body
		for _, node := range ast.Filter(ast.AnchorType, d.root) {
			anchor := node.(*ast.AnchorNode)
			d.anchors[anchor.Name.GetToken().Value] = anchor.Value
		}
	}
	return d, nil
}

func (d *document) errorAt(node ast.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", d.path, node.GetToken().Position.Line, fmt.Errorf(format, args...))
}

// resolve looks through anchors, aliases and tags. It returns nil for a key with no value.
func (d *document) resolve(node ast.Node) (ast.Node, error) {
	switch n := node.(type) {
	case *ast.NullNode:
		return nil, nil
	case *ast.AnchorNode:
		return d.resolve(n.Value)
	case *ast.TagNode:
		return d.resolve(n.Value)
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		target := d.anchors[name]
		if target == nil || target.Type() == ast.AliasType {
			return nil, d.errorAt(n, "there is no anchor &%s; quote a value that begins with *", name)
		}
		return d.resolve(target)
	}
	return node, nil
}

// entries returns a mapping's keys in order. What names the mapping in errors.
func (d *document) entries(node ast.Node, what string) ([]entry, error) {
	node, err := d.resolve(node)
	if node == nil {
		return nil, err
	}
	mapping, ok := node.(ast.MapNode)
	if !ok {
		return nil, d.errorAt(node, "%s must be a mapping, written as `key: value`", what)
	}
	var entries []entry
	for pairs := mapping.MapRange(); pairs.Next(); {
		if pairs.Key().IsMergeKey() {
			return nil, d.errorAt(pairs.Key(), "merge keys (<<) are not supported; write the keys out")
		}
		name, err := d.text(pairs.Key(), "a key of "+what)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{name: name, key: pairs.Key(), value: pairs.Value()})
	}
	return entries, nil
}

// text returns a scalar as it was written, so that the tenant 007 or the code 1.0 keeps its digits.
func (d *document) text(node ast.Node, what string) (string, error) {
	node, err := d.resolve(node)
	switch n := node.(type) {
	case nil:
		return "", err
	case *ast.LiteralNode:
		return strings.TrimSpace(n.Value.Value), nil
	case *ast.StringNode:
		if strings.HasPrefix(n.Value, "“") || strings.HasPrefix(n.Value, "‘") {
			return "", d.errorAt(n, "%s is in curly quotes; use straight ones", what)
		}
		return n.Value, nil
	case ast.ScalarNode:
		return n.GetToken().Value, nil
	}
	return "", d.errorAt(node, "%s must be a single value", what)
}

// fold reduces a name to what matters, so that max_open, MaxOpen and MAX-OPEN are one name.
func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}
