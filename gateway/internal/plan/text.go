package plan

import (
	"fmt"
	"slices"
	"strings"
)

// String returns the plan for people to read: each fetch, what it waits for, where its answer
// goes, and its document.
func (p *Plan) String() string {
	var text strings.Builder
	for _, fetch := range p.Fetches {
		fmt.Fprintf(&text, "fetch %d from %s", fetch.ID, fetch.Subgraph.Name)
		if fetch.Standby {
			fmt.Fprintf(&text, ", if %d fails", fetch.After[0].ID)
		} else if len(fetch.After) > 0 {
			text.WriteString(", after")
			for _, earlier := range fetch.After {
				fmt.Fprintf(&text, " %d", earlier.ID)
			}
		}
		if fetch.Stage != nil {
			text.WriteString(", deferred")
		}
		text.WriteString("\n")
		for _, batch := range fetch.Batches {
			if len(batch.Path) > 0 {
				fmt.Fprintf(&text, "  at %s%s\n", batch.Position(), batch.representations())
			}
		}
		fmt.Fprintf(&text, "  %s\n", fetch.Document)
	}
	return text.String()
}

// Position returns the batch's path in the response, with @ for each list, as in a.b.@.c.
func (b *Batch) Position() string {
	var steps []string
	for _, slot := range b.Path {
		name := slot.Key
		if name == "" {
			name = slot.Name
		}
		steps = append(append(steps, name), slices.Repeat([]string{"@"}, slot.Lists)...)
	}
	return strings.Join(steps, ".")
}

func (b *Batch) representations() string {
	if b.Name == "" {
		return ""
	}
	var all []string
	for _, m := range b.members {
		var inputs []string
		for _, s := range m.steps {
			inputs = appendNew(inputs, describe(s.inputs)...)
		}
		name := m.typ.Name
		if m.node.typ != m.typ {
			name += " as " + m.node.typ.Name
		}
		all = append(all, name+" { "+strings.Join(inputs, " ")+" }")
	}
	return ", with " + strings.Join(all, ", ")
}

func describe(inputs []Output) (fields []string) {
	for _, input := range inputs {
		if input.Slot == nil {
			continue
		}
		field := input.Slot.call
		if input.Slot.Shape != nil {
			var below []string
			for _, variant := range input.Slot.Shape.Variants {
				below = appendNew(below, describe(variant.Outputs)...)
			}
			field += " { " + strings.Join(below, " ") + " }"
		}
		fields = append(fields, field)
	}
	return fields
}
