// Package terminal writes text that came from users, so that it cannot steer the terminal.
package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

func steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

func escape(text string, keep rune) string {
	var clean strings.Builder
	for _, r := range text {
		if steers(r) && r != keep {
			fmt.Fprintf(&clean, `\u%04x`, r)
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// Clean returns the text as one line, with its control characters spelled out.
func Clean(text string) string { return escape(text, -1) }

// Out is a stream. Its first error is kept for Err.
type Out struct {
	to io.Writer

	mu       sync.Mutex
	progress string
	err      error
}

// New returns an Out.
func New(to io.Writer) *Out { return &Out{to: to} }

// Err returns the first failure to write.
func (o *Out) Err() error { return o.err }

// width is 0 for what is not a terminal.
func (o *Out) width() int {
	file, ok := o.to.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, _ := term.GetSize(int(file.Fd())); width > 1 {
		return width
	}
	return 80
}

// write replaces the line of progress with the text, and a new one.
func (o *Out) write(text, progress string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.progress != "" {
		text = "\r\x1b[K" + text
	}
	o.progress = progress
	if _, err := io.WriteString(o.to, text+progress); o.err == nil {
		o.err = err
	}
}

// Line writes one.
func (o *Out) Line(format string, args ...any) { o.write(Clean(fmt.Sprintf(format, args...))+"\n", "") }

// Text writes whole lines.
func (o *Out) Text(lines string) { o.write(escape(lines, '\n'), "") }

// Progress shows a line until something else is written, on a terminal only. An empty one takes it away.
func (o *Out) Progress(line string) {
	if width := o.width(); width > 0 {
		runes := []rune(Clean(line))
		o.write("", string(runes[:min(len(runes), width-1)]))
	}
}

// JSON writes a value. Its escapes are JSON's own, so it reads back the same.
func (o *Out) JSON(value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	o.Text(text.String())
	return nil
}

// Table writes aligned columns under their headers on a terminal. Elsewhere it writes the rows alone, with tabs.
func (o *Out) Table(headers []string, rows [][]string) {
	var text strings.Builder
	var to io.Writer = &text
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if o.width() > 0 {
		to, rows = aligned, append([][]string{headers}, rows...)
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Clean(cell)
		}
		_, _ = io.WriteString(to, strings.Join(cells, "\t")+"\n") // to memory
	}
	_ = aligned.Flush()
	o.write(text.String(), "")
}

// Tree is a line, and those below it.
type Tree struct {
	line  string
	below []*Tree
}

// Add returns a new branch, whose line is the parts that are not empty.
func (t *Tree) Add(parts ...string) *Tree {
	branch := &Tree{}
	for _, part := range parts {
		if part != "" {
			branch.line += "  " + part
		}
	}
	branch.line = strings.TrimPrefix(branch.line, "  ")
	t.below = append(t.below, branch)
	return branch
}

// Tree writes the branches of a root.
func (o *Out) Tree(root *Tree) {
	for _, top := range root.below {
		o.Line("%s", top.line)
		o.branches(top, "")
	}
}

func (o *Out) branches(t *Tree, indent string) {
	for i, branch := range t.below {
		fork, stem := "├─ ", "│  "
		if i == len(t.below)-1 {
			fork, stem = "└─ ", "   "
		}
		o.Line("%s%s%s", indent, fork, branch.line)
		o.branches(branch, indent+stem)
	}
}
