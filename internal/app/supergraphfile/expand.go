package supergraphfile

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var placeholder = regexp.MustCompile(`\$\{[^}]*\}?`)

// expand replaces ${env.NAME}, ${env.NAME:-default} and ${file.PATH} in value. It works on
// parsed values, so that a secret which looks like YAML cannot change the file's structure.
func expand(value *string, dir string) error {
	var failures []error
	*value = placeholder.ReplaceAllStringFunc(*value, func(written string) string {
		text, err := resolve(written, dir)
		failures = append(failures, err)
		return text
	})
	return errors.Join(failures...)
}

func resolve(written, dir string) (string, error) {
	inner, closed := strings.CutSuffix(strings.TrimPrefix(written, "${"), "}")
	if !closed {
		return "", errors.New("a ${ is never closed")
	}
	if path, ok := strings.CutPrefix(inner, "file."); ok {
		text, err := readBeside(dir, path)
		return strings.TrimRight(text, "\n"), err
	}
	variable, ok := strings.CutPrefix(inner, "env.")
	if !ok {
		return "", fmt.Errorf("%s is not understood; write ${env.NAME} or ${file.PATH}", written)
	}
	name, fallback, hasFallback := strings.Cut(variable, ":-")
	text, isSet := os.LookupEnv(name)
	if text == "" && hasFallback {
		return fallback, nil
	}
	if !isSet {
		return "", fmt.Errorf("the environment variable %s is not set; set it, or write ${env.%s:-default}", name, name)
	}
	return text, nil
}
