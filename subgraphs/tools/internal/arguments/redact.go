package arguments

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rungraph/rungraph/graph"
)

// Redacted stands in for a secret.
const Redacted = "[REDACTED]"

// secretEndings end the names of secrets: db_password and X-Api-Key, but not secret_type or max_tokens.
var secretEndings = []string{
	"password", "passwords", "passwd", "passphrase", "secret", "secrets", "token", "credential", "credentials",
	"apikey", "apikeys", "accesskey", "accountkey", "secretkey", "privatekey", "signingkey", "encryptionkey", "sshkey",
	"secretvalue", "secretstring", "authorization", "cookie", "connectionstring",
}

// Redact returns the document's canonical text without its secrets. A value is one by its name,
// because the schema, which may be nil, marks it, because it is among the names given, or by its look.
func Redact(document Document, schema *Schema, names []string) graph.JSON {
	if schema != nil {
		names = slices.Concat(names, schema.secrets)
	}
	r := redactor{}
	for _, name := range names {
		r[fold(name)] = true
	}
	return graph.EncodeJSON(r.value(document.value))
}

// redactor is the folded names that are secret for one tool.
type redactor map[string]bool

// fold makes apiKey, api_key and API-KEY one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// shortEndings are secret only as words of their own: DB_PASS, but not bypass.
var shortEndings = []string{"_pass", "-pass", ".pass", "_pwd", "-pwd", ".pwd", "_auth"}

func (r redactor) isSecret(name string) bool {
	lower, folded := strings.ToLower(name), fold(name)
	return r[folded] || folded == "pwd" || folded == "auth" ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(folded, ending) }) ||
		slices.ContainsFunc(shortEndings, func(ending string) bool { return strings.HasSuffix(lower, ending) })
}

var (
	// describers say what a value is for, and holders have it.
	describers = []string{"name", "key", "element", "label", "field", "selector", "locator", "placeholder", "target", "type"}
	holders    = []string{"value", "values", "text", "keys"}
	widget     = regexp.MustCompile(`(?i)[_-]?(?:input|field|box|confirm|confirmation|\d+)$`)
)

// describesSecret reads a name, or a phrase or selector such as "API key field" or input[type=password].
func (r redactor) describesSecret(description string) bool {
	const longest = 200
	if len(description) > longest {
		return false
	}
	previous := ""
	for word := range strings.FieldsFuncSeq(description, func(c rune) bool { return strings.ContainsRune(` #[]=:'"()>*`, c) }) {
		if word = widget.ReplaceAllString(word, ""); r.isSecret(previous + word) {
			return true
		}
		previous = word
	}
	return r.isSecret(description)
}

func (r redactor) value(value any) any {
	switch value := value.(type) {
	case string:
		return r.text(value)
	case []any:
		return r.list(value)
	case map[string]any:
		return r.object(value)
	}
	return value
}

// list also knows a command line, in which a secret follows its flag.
func (r redactor) list(items []any) []any {
	clean := make([]any, len(items))
	var flag string
	for i, item := range items {
		text, _ := item.(string)
		if strings.HasPrefix(flag, "--") && !strings.Contains(flag, "=") && r.isSecret(flag) && !strings.HasPrefix(text, "--") {
			clean[i] = conceal(item)
		} else {
			clean[i] = r.value(item)
		}
		flag = text
	}
	return clean
}

// object also knows {"name": "API_TOKEN", "value": …}, as headers and variables are often listed, and
// {"element": "Password", "text": …}, as a browser is told to type.
func (r redactor) object(fields map[string]any) map[string]any {
	namesSecret := false
	for key, item := range fields {
		if name, ok := item.(string); ok && slices.Contains(describers, strings.ToLower(key)) {
			namesSecret = namesSecret || r.describesSecret(name)
		}
	}
	clean := make(map[string]any, len(fields))
	for key, item := range fields {
		if r.isSecret(key) || (namesSecret && slices.Contains(holders, strings.ToLower(key))) {
			clean[key] = conceal(item)
		} else {
			clean[key] = r.value(item)
		}
	}
	return clean
}

// conceal keeps a flag or a null, which hold no secret and which an approver may need to see.
func conceal(value any) any {
	if _, isFlag := value.(bool); isFlag || value == nil {
		return value
	}
	return Redacted
}

// markedSecret lists the properties, at any depth, that a schema marks as writeOnly or as passwords.
func markedSecret(root any) []string {
	var names []string
	var visit func(node any)
	visit = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, item := range node {
				visit(item)
			}
		case map[string]any:
			properties, _ := node["properties"].(map[string]any)
			for name, property := range properties {
				if isMarked(root, property, map[string]bool{}) {
					names = append(names, name)
				}
			}
			for _, item := range node {
				visit(item)
			}
		}
	}
	visit(root)
	return names
}

// isMarked looks through what wraps a property's schema: references, alternatives, lists and maps.
func isMarked(root, node any, followed map[string]bool) bool {
	marked := func(node any) bool { return isMarked(root, node, followed) }
	switch node := node.(type) {
	case []any:
		return slices.ContainsFunc(node, marked)
	case map[string]any:
		if node["writeOnly"] == true || node["format"] == "password" {
			return true
		}
		inner := []any{node["allOf"], node["anyOf"], node["oneOf"], node["items"], node["additionalProperties"]}
		if reference, ok := node["$ref"].(string); ok && !followed[reference] {
			followed[reference] = true
			inner = append(inner, resolve(root, reference))
		}
		return marked(inner)
	}
	return false
}

// resolve follows a reference such as #/$defs/Secret.
func resolve(node any, reference string) any {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for step := range strings.SplitSeq(strings.TrimPrefix(reference, "#/"), "/") {
		object, _ := node.(map[string]any)
		node = object[unescape.Replace(step)]
	}
	return node
}
