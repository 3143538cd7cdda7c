package execute

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/scan"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// fault is a GraphQL error that has no place in the response yet.
type fault struct {
	message string
	// extensions is a JSON object, or empty.
	extensions string
}

// note pins a fault to a value. It gets its path when the value is written, so an entity that
// appears in several places has the error in each.
type note struct {
	fault
	// below is the rest of the path as JSON, each step after a comma, if a null came up from there.
	below    string
	location gqlerror.Location
	// indirect marks the fault of a neighbour, or of a field that the client did not ask for. It is
	// reported only if no direct error accounts for the null.
	indirect bool
	// slot is the field that a stray note belongs to, if it names one.
	slot *plan.Slot
}

func (n note) same(other note) bool {
	return n.message == other.message && n.below == other.below && n.indirect == other.indirect
}

// fromParent returns a stray note with its path from the object that has its slot.
func (n note) fromParent() note {
	if n.slot.Key == "" {
		return note{fault: n.fault, indirect: true}
	}
	n.below, n.location = `,"`+n.slot.Key+`"`+n.below, cmp.Or(n.location, n.slot.Location)
	return n
}

// moved returns notes to explain another value than their own.
func moved(notes []note) []note {
	others := make([]note, len(notes))
	for i, n := range notes {
		others[i] = note{fault: n.fault, indirect: n.indirect}
	}
	return others
}

func faultOf(err *gqlerror.Error) fault {
	if len(err.Extensions) == 0 {
		return fault{message: err.Message}
	}
	return fault{err.Message, marshal(err.Extensions)}
}

// marshal returns "" for extensions that are not JSON, which leaves the error its message.
func marshal[T any](extensions map[string]T) string {
	text, err := json.Marshal(extensions)
	if err != nil {
		return ""
	}
	return string(text)
}

// subgraphFault names a fetch's subgraph, in the message and in extensions.service.
func subgraphFault(fetch *plan.Fetch, code, format string, args ...any) fault {
	return fault{
		message:    "subgraph " + fetch.Subgraph.Name + " " + fmt.Sprintf(format, args...),
		extensions: marshal(map[string]string{"code": code, "service": fetch.Subgraph.Name}),
	}
}

// outage is the fault of a fetch whose answer cannot be used.
func outage(fetch *plan.Fetch, format string, args ...any) []note {
	if fetch.Kind == ast.Mutation {
		format += "; the outcome of the mutation is unknown"
	}
	return []note{{fault: subgraphFault(fetch, wire.CodeUnavailable, format, args...)}}
}

func unfit(fetch *plan.Fetch) fault {
	return subgraphFault(fetch, wire.CodeInternal, "returned a value that does not fit the schema")
}

func disagreement(one, other *plan.Fetch) fault {
	return subgraphFault(other, wire.CodeInternal, "disagrees with subgraph %s on the value of a field that they share", one.Subgraph.Name)
}

// explain turns the error of Subgraph.Fetch into notes. The text of an unexpected one, which can
// hold addresses, goes only to the log.
func (r *run) explain(ctx context.Context, fetch *plan.Fetch, err error) (notes []note) {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok && len(refusal.Errors) > 0 {
		for _, err := range refusal.Errors {
			notes = append(notes, note{fault: faultOf(err)})
		}
		return notes
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && fetch.Kind != ast.Mutation {
		late := limits.Exceeded("the wait for subgraph "+fetch.Subgraph.Name, "time", r.limits.Time)
		late.Extensions["service"] = fetch.Subgraph.Name
		return []note{{fault: faultOf(late)}}
	}
	if ctx.Err() == nil {
		r.log.WarnContext(ctx, "fetch failed", "subgraph", fetch.Subgraph.Name, "error", err)
	}
	return outage(fetch, "did not answer")
}

// reported is an error in a subgraph's response.
type reported struct {
	fault
	path []json.RawMessage
}

// readErrors keeps what it can of each error, however it is shaped.
func readErrors(fetch *plan.Fetch, raw []byte) (all []reported) {
	var items []json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	for _, item := range items {
		var err struct {
			Message    string
			Path       []json.RawMessage
			Extensions map[string]json.RawMessage
		}
		// Unmarshal fills the members that have the right type even when it reports one that has not.
		_ = json.Unmarshal(item, &err)
		if err.Message == "" {
			err.Message = "subgraph " + fetch.Subgraph.Name + " reported an error with no message"
		}
		if err.Extensions == nil {
			err.Extensions = map[string]json.RawMessage{}
		}
		err.Extensions["service"] = scan.AppendString(nil, fetch.Subgraph.Name)
		all = append(all, reported{fault{err.Message, marshal(err.Extensions)}, err.Path})
	}
	return all
}

func notesOf(errs []reported) (notes []note) {
	for _, err := range errs[:min(len(errs), maxNotes)] {
		notes = append(notes, note{fault: err.fault})
	}
	return notes
}

func nameOf(step json.RawMessage) []byte {
	if step[0] != '"' {
		return nil
	}
	return scan.Text(step)
}

func indexOf(step json.RawMessage) (int, bool) {
	index, err := strconv.Atoi(string(step))
	return index, err == nil && index >= 0
}

// pinErrors gives each of a subgraph's errors a place in the call's answers.
func (r *run) pinErrors(c *call, errs []reported) {
	vague := make([][]note, len(c.batches))
	for _, err := range errs {
		i, entity, path := 0, 0, err.path
		if !c.fetch.IsRoot() {
			if len(path) > 0 {
				i = max(0, slices.IndexFunc(c.fetch.Batches, func(b *plan.Batch) bool { return b.Name == string(nameOf(path[0])) }))
			}
			var ok bool
			if len(path) > 1 {
				entity, ok = indexOf(path[1])
			}
			if !ok || entity >= c.batches[i].entities {
				vague[i] = append(vague[i], note{fault: err.fault})
				continue
			}
			path = path[2:]
		}
		r.pinToEntity(c.fetch.Batches[i], &c.batches[i], entity, path, err.fault)
	}
	for i, notes := range vague {
		r.pinToBatch(c.fetch.Batches[i], &c.batches[i], notes)
	}
}

func (r *run) pinToEntity(batch *plan.Batch, b *batchState, entity int, path []json.RawMessage, f fault) {
	answer := b.answer
	if batch.Name != "" {
		answer = r.members(answer)[entity]
	}
	n := note{fault: f}
	if len(path) > 0 {
		n.slot = batch.Shape.Slot(nameOf(path[0]))
	}
	switch {
	case answer.kind != object && n.slot != nil:
		b.addStray(entity, n.translate(n.slot, path[1:]))
	case answer.kind != object:
		b.addStray(entity, n)
	case n.slot != nil:
		r.pin(r.slot(answer, n.slot), n.slot, path[1:], f)
	default:
		r.loosen(batch, n)
	}
}

// pinToBatch places errors that name no entity. If they all say the same, they are why entities
// are null. Otherwise nothing tells which belongs where, so each is reported once.
func (r *run) pinToBatch(batch *plan.Batch, b *batchState, notes []note) {
	pinned := false
	if len(notes) > 0 && !slices.ContainsFunc(notes, func(n note) bool { return !n.same(notes[0]) }) {
		for entity, answer := range r.members(b.answer) {
			if answer.kind != object && b.strays[entity] == nil {
				b.addStray(entity, notes[0])
				pinned = true
			}
		}
	}
	if !pinned {
		for _, n := range notes {
			r.loosen(batch, n)
		}
	}
}

// loosen reports a note at as much of a batch's path as all its objects have in common.
func (r *run) loosen(batch *plan.Batch, n note) {
	for _, slot := range batch.Path {
		if slot.Key == "" {
			break
		}
		if n.below, n.location = n.below+`,"`+slot.Key+`"`, slot.Location; slot.Lists > 0 {
			break
		}
	}
	r.loose = append(r.loose, n)
}

// pin follows a path from the value of a slot for as long as there are values.
func (r *run) pin(v *value, slot *plan.Slot, path []json.RawMessage, f fault) {
	for ; len(path) > 0; path = path[1:] {
		if index, ok := indexOf(path[0]); ok && v.kind == list && index < len(r.members(*v)) {
			v = &r.members(*v)[index]
		} else if v.kind == object && slot.Shape.Slot(nameOf(path[0])) != nil {
			slot = slot.Shape.Slot(nameOf(path[0]))
			v = r.slot(*v, slot)
		} else {
			break
		}
	}
	r.annotate(v, note{fault: f}.translate(slot, path))
}

// translate records a path below a slot in the client's names. It stops at a field that the
// client did not ask for.
func (n note) translate(slot *plan.Slot, path []json.RawMessage) note {
	for _, step := range path {
		if index, ok := indexOf(step); ok {
			n.below += "," + strconv.Itoa(index)
			continue
		}
		if slot.Shape == nil {
			break
		}
		if slot = slot.Shape.Slot(nameOf(step)); slot == nil || slot.Key == "" {
			n.indirect = slot != nil
			break
		}
		n.below, n.location = n.below+`,"`+slot.Key+`"`, slot.Location
	}
	return n
}
