package plan

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/scan"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// bytesPerWork is how much printed text weighs the same as one unit of work.
const bytesPerWork = 16

// printer writes the document of one fetch.
type printer struct {
	operation.Printer
	fetch *Fetch
	// parents counts the items that have each selection below them. One with several becomes a
	// named fragment, which keeps nested abstract types from multiplying.
	parents   map[*selection]int
	hoisted   map[*selection][]item
	fragments []*selection
}

func (p *planning) print(fetch *Fetch) {
	if p.err != nil {
		return
	}
	body := &printer{fetch: fetch, parents: map[*selection]int{}, hoisted: map[*selection][]item{}}
	for i, batch := range fetch.Batches {
		batch.Variable = p.freeVariable(i)
		for _, m := range batch.printed() {
			body.survey(m.selection)
		}
	}
	if fetch.Context != nil {
		p.printContext(body)
		fetch.Document = fetch.Context.Document(1)
	} else {
		p.printPlain(body)
	}
	fetch.DocumentJSON = scan.AppendString(nil, fetch.Document)
	p.spend(len(fetch.Document) / bytesPerWork)
	p.bytes += len(fetch.Document) + cap(fetch.DocumentJSON)
}

func (p *planning) printPlain(body *printer) {
	fetch := body.fetch
	if fetch.Kind == p.Operation.Operation {
		body.Directives(p.Operation.Directives)
	}
	body.operation()
	head, separator := p.head(fetch), "("
	if !fetch.IsRoot() {
		for _, batch := range fetch.Batches {
			head.Write(separator, "$", batch.Variable, ": [_Any!]!")
			separator = ", "
		}
	}
	if p.declare(head, fetch, body.Variables, separator); separator != "(" || len(body.Variables) > 0 {
		head.Write(")")
	}
	fetch.Document = string(head.Text) + string(body.Text)
}

func (p *planning) head(fetch *Fetch) *operation.Printer {
	head := &operation.Printer{Text: []byte(fetch.Kind)}
	if p.Operation.Name != "" {
		head.Write(" ", p.Operation.Name)
	}
	return head
}

// freeVariable names the representations of a batch unlike any variable of the client's.
func (p *planning) freeVariable(batch int) string {
	name := "representations"
	if batch > 0 {
		name += fmt.Sprint(batch)
	}
	for {
		if _, taken := p.Operation.Variable(name); !taken {
			return name
		}
		name += "_"
	}
}

// declare writes the client's variables that a fetch uses.
func (p *planning) declare(head *operation.Printer, fetch *Fetch, used []string, separator string) {
	slices.Sort(used)
	for _, name := range slices.Compact(used) {
		index, _ := p.Operation.Variable(name)
		definition := p.Operation.VariableDefinitions[index]
		head.Write(separator, "$", name, ": ", definition.Type.String())
		if definition.DefaultValue != nil {
			head.Write(" = ")
			head.Value(definition.DefaultValue)
		}
		fetch.Variables, separator = append(fetch.Variables, Variable{name, index}), ", "
	}
}

// printed returns one member for each fragment of the batch's _entities field.
func (b *Batch) printed() (members []*member) {
	for _, m := range b.members {
		if !slices.ContainsFunc(members, func(other *member) bool { return other.node == m.node }) {
			members = append(members, m)
		}
	}
	return members
}

// survey settles the items of each selection, and records the fetch in the slots that it fills.
func (w *printer) survey(s *selection) {
	s.tidy()
	w.hoisted[s] = s.hoist()
	if s.shape.Typename != nil && !s.node.opaque {
		s.shape.Typename.Fetches = appendNew(s.shape.Typename.Fetches, w.fetch)
	}
	for _, item := range w.hoisted[s] {
		item.slot.Fetches = appendNew(item.slot.Fetches, w.fetch)
		if item.below != nil {
			if w.parents[item.below]++; w.parents[item.below] == 1 {
				w.survey(item.below)
			}
		}
	}
}

// hoist returns the items, with those that every implementation selects alike on the interface.
func (s *selection) hoist() (items []item) {
	if s.node.typ.Kind != ast.Interface || s.node.opaque {
		return s.items
	}
	for rest := s.items; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].slot == rest[0].slot {
			end++
		}
		if s.alike(rest[:end]) {
			items = append(items, item{on: s.node.typ, slot: rest[0].slot, below: rest[0].below})
		} else {
			items = append(items, rest[:end]...)
		}
		rest = rest[end:]
	}
	return items
}

func (s *selection) alike(items []item) bool {
	declared := s.node.typ.Field(items[0].slot.field)
	if declared == nil || declared.In(s.node.subgraph) == nil || len(items) != len(s.node.narrowings) {
		return false
	}
	signature := declared.In(s.node.subgraph).Type.String()
	for i, item := range items {
		own := item.on.Field(declared.Name)
		if item.on == s.node.typ || i > 0 && item.on == items[i-1].on || item.below != items[0].below ||
			own.In(s.node.subgraph).Type.String() != signature || !slices.EqualFunc(own.Arguments, declared.Arguments, sameArgument) {
			return false
		}
	}
	return true
}

func sameArgument(a, b *ast.ArgumentDefinition) bool {
	return a.Name == b.Name && a.DefaultValue.String() == b.DefaultValue.String()
}

func (w *printer) operation() {
	if w.fetch.IsRoot() {
		w.selection(w.fetch.Batches[0].members[0].selection, false)
	} else {
		w.Write(" {")
		for _, batch := range w.fetch.Batches {
			w.entities(batch)
		}
		w.Write(" }")
	}
	w.definitions()
}

func (w *printer) definitions() {
	for i := 0; i < len(w.fragments); i++ {
		w.Write(" fragment F", fmt.Sprint(i), " on ", w.fragments[i].node.typ.Name)
		w.selection(w.fragments[i], w.fragments[i].isTyped())
	}
}

func (w *printer) entities(batch *Batch) {
	if batch.Name != "_entities" {
		w.Write(" ", batch.Name, ":")
	}
	w.Write(" _entities(representations: $", batch.Variable, ") {")
	for _, m := range batch.printed() {
		w.Write(" ... on ", m.node.typ.Name)
		w.selection(m.selection, m.steps[0].wantsTypename())
	}
	w.Write(" }")
}

// isTyped reports whether a field's value must come with its __typename. An interface object's
// would name the interface, and tell nothing.
func (s *selection) isTyped() bool { return s.shape.Typename != nil && !s.node.opaque }

func (w *printer) selection(s *selection, typed bool) {
	w.Write(" {")
	items := w.hoisted[s]
	if typed || len(items) == 0 {
		w.Write(" __typename")
	}
	var narrowings []*supergraph.Type
	for _, item := range items {
		if item.on == s.node.typ {
			w.item(item)
		} else {
			narrowings = appendNew(narrowings, item.on)
		}
	}
	for _, on := range narrowings {
		w.Write(" ... on ", on.Name, " {")
		for _, item := range items {
			if item.on == on {
				w.item(item)
			}
		}
		w.Write(" }")
	}
	w.Write(" }")
}

func (w *printer) item(item item) {
	if item.slot.Name != item.slot.field {
		w.Write(" ", item.slot.Name, ":")
	}
	w.Write(" ", item.slot.call)
	w.Variables = append(w.Variables, item.slot.variables...)
	switch below := item.below; {
	case below == nil:
	case w.parents[below] > 1:
		w.fragments = appendNew(w.fragments, below)
		w.Write(" { ...F", fmt.Sprint(slices.Index(w.fragments, below)), " }")
	default:
		w.selection(below, below.isTyped())
	}
}
