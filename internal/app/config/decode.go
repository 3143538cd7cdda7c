package config

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/goccy/go-yaml/ast"

	"github.com/rungraph/rungraph/internal/kernel/auth"
)

// validator is a section that checks itself once it is read.
type validator interface{ Validate() error }

// ReadFile fills a struct from a YAML file, by its yaml tags. An error names the line.
func ReadFile(path string, into any) error {
	d, err := readDocument(path)
	if err != nil {
		return err
	}
	return d.decode(d.root, reflect.ValueOf(into), "")
}

// Place is the file and line of the section that embeds it.
type Place struct{ At string }

func (p *Place) place() *Place { return p }

// decode fills target from a node, keeping the defaults of the keys that are absent or empty. The
// YAML library's decoder is not used because it cannot name a setting in its errors, and turns
// 1.5 into 1 and an empty section into zeros without a word.
func (d *document) decode(node ast.Node, target reflect.Value, setting string) error {
	node, err := d.resolve(node)
	if node == nil {
		return err
	}
	if target.Kind() == reflect.Pointer {
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return d.decode(node, target.Elem(), setting)
	}

	switch value := target.Addr().Interface().(type) {
	case *Services:
		return d.decodeFields(node, value.fields(), setting)
	case *Service:
		return value.keep(d, node, setting)
	case encoding.TextUnmarshaler:
		return d.decodeScalar(node, target, setting)
	}
	switch target.Kind() {
	case reflect.Struct:
		if section, ok := target.Addr().Interface().(interface{ place() *Place }); ok {
			section.place().At = fmt.Sprintf("%s:%d", d.path, node.GetToken().Position.Line)
		}
		err = d.decodeFields(node, fieldsOf(target), setting)
	case reflect.Map:
		err = d.decodeMap(node, target, setting)
	case reflect.Slice:
		err = d.decodeList(node, target, setting)
	default:
		err = d.decodeScalar(node, target, setting)
	}
	if section, ok := target.Addr().Interface().(validator); ok && err == nil {
		if err := section.Validate(); err != nil {
			return d.errorAt(node, "%s: %w", setting, err)
		}
	}
	return err
}

// fieldsOf returns a struct's fields by their yaml tags, with those of inline structs.
func fieldsOf(section reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range section.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case options == "inline":
			maps.Copy(fields, fieldsOf(value))
		case name != "" && name != "-":
			fields[name] = value
		}
	}
	return fields
}

func (d *document) decodeFields(node ast.Node, fields map[string]reflect.Value, setting string) error {
	what := cmp.Or(setting, "the file")
	entries, err := d.entries(node, what)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(fields))
	seen := map[string]bool{}
	for _, entry := range entries {
		name, ok := match(entry.name, names)
		if !ok {
			return d.errorAt(entry.key, "unknown key %q; %s takes %s", entry.name, what, strings.Join(names, ", "))
		}
		if seen[name] {
			return d.errorAt(entry.key, "%s is set twice", child(setting, name))
		}
		seen[name] = true
		if err := d.decode(entry.value, fields[name], child(setting, name)); err != nil {
			return err
		}
	}
	return nil
}

// match returns the one of names that was meant, in whatever letter case it was written.
func match(written string, names []string) (string, bool) {
	at := slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(written) })
	if at < 0 {
		return "", false
	}
	return names[at], true
}

func child(setting, name string) string {
	return strings.TrimPrefix(setting+"."+name, ".")
}

func (d *document) decodeMap(node ast.Node, target reflect.Value, setting string) error {
	entries, err := d.entries(node, setting)
	if err != nil {
		return err
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for _, entry := range entries {
		key, value := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
		if err := d.decode(entry.key, key, setting); err != nil {
			return err
		}
		if preset := target.MapIndex(key); preset.IsValid() {
			value.Set(preset)
		}
		if err := d.decode(entry.value, value, child(setting, entry.name)); err != nil {
			return err
		}
		target.SetMapIndex(key, value)
	}
	return nil
}

func (d *document) decodeList(node ast.Node, target reflect.Value, setting string) error {
	list, ok := node.(*ast.SequenceNode)
	if !ok && target.Type() == reflect.TypeFor[auth.OneOrMore]() {
		list, ok = &ast.SequenceNode{Values: []ast.Node{node}}, true
	}
	if !ok {
		return d.errorAt(node, "%s must be a list, written as [a, b] or with a - before each item", setting)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(list.Values), len(list.Values)))
	for index, item := range list.Values {
		if err := d.decode(item, target.Index(index), fmt.Sprintf("%s[%d]", setting, index)); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) decodeScalar(node ast.Node, target reflect.Value, setting string) error {
	text, err := d.text(node, setting)
	if err != nil {
		return err
	}
	if strings.HasSuffix(setting, "_bytes") {
		text, err = inBytes(text)
	}
	if err == nil {
		err = parseScalar(text, target)
	}
	if err != nil {
		return d.errorAt(node, "%s: %w", setting, err)
	}
	return nil
}

func parseScalar(text string, target reflect.Value) error {
	switch value := target.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return value.UnmarshalText([]byte(text))
	case *time.Duration:
		var err error
		*value, err = ParseDuration(text)
		return err
	case *bool:
		var err error
		*value, err = ParseBool(text)
		return err
	}
	switch {
	case target.Kind() == reflect.String:
		target.SetString(text)
	case target.CanInt():
		number, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, target.Type().Bits())
		if err != nil || number < 0 {
			return fmt.Errorf("%q is not a whole number of 0 or more", text)
		}
		target.SetInt(number)
	case target.CanFloat():
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("%q is not a number such as 0.5", text)
		}
		target.SetFloat(number)
	default:
		return fmt.Errorf("a value of type %s cannot be configured", target.Type())
	}
	return nil
}

// inBytes turns a size with a unit into a number.
func inBytes(text string) (string, error) {
	size, err := humanize.ParseBytes(strings.ReplaceAll(text, "_", ""))
	// The library drops commas, which may be decimal ones, and fractions of a byte.
	if err != nil || strings.Contains(text, ",") || (strings.Contains(text, ".") && !strings.ContainsFunc(text, unicode.IsLetter)) {
		return "", fmt.Errorf("%q is not a size such as 65536, 500 kB or 8 MiB", text)
	}
	return strconv.FormatUint(size, 10), nil
}

// ParseDuration reads a Go duration, or a whole number of days such as 90d.
func ParseDuration(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	written := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if count, ok := strings.CutSuffix(written, "d"); ok {
		if days, err := strconv.ParseInt(count, 10, 64); err == nil && days >= 0 && days <= math.MaxInt64/int64(day) {
			return time.Duration(days) * day, nil
		}
	}
	duration, err := time.ParseDuration(written)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is not a duration with a unit, such as 30s, 5m, 24h or 90d", text)
	}
	return duration, nil
}

// ParseBool reads the spellings of YAML and of environment variables.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is not true or false", text)
}
