package textfile

import "bytes"

// YAMLHint returns a clause to add to a YAML syntax error, if the text has a likely cause that is
// hard to see or came with pasting. Otherwise it is empty.
func YAMLHint(text []byte) string {
	switch {
	case bytes.HasPrefix(text, []byte("```")):
		return "; remove the Markdown fence around the text"
	case bytes.Contains(text, []byte("\n\t")):
		return "; YAML is indented with spaces, and this file has tabs"
	case bytes.Contains(text, []byte("\u00a0")):
		return "; this file has no-break spaces, which YAML does not count as spaces"
	}
	return ""
}
