package execute

import (
	"errors"
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/scan"
)

var errNotAResponse = errors.New("it is not a JSON object")

// parser reads a subgraph's response straight into slots, guided by the plan's shapes.
type parser struct {
	scan.Scanner
	*run
	fetch *plan.Fetch
}

// parse sets the answer of each of a call's batches, and returns the response's errors member.
// Nothing is merged yet, so a body that turns out to be cut off leaves no trace.
func (r *run) parse(c *call) (errs []byte, err error) {
	p := parser{Scanner: scan.Scanner{Data: c.body}, run: r, fetch: c.fetch}
	if p.Peek() != '{' {
		return nil, errNotAResponse
	}
	for more := p.Open('}'); more; more = p.More('}') {
		switch name := string(p.Key()); {
		case name == "errors":
			errs = p.Skip()
		case name != "data" || p.Peek() != '{':
			p.Skip()
		case c.fetch.IsRoot():
			c.batches[0].answer = p.object(c.fetch.Batches[0].Shape)
		case c.groups != nil:
			p.groups(c)
		default:
			p.entities(c)
		}
	}
	return errs, p.End()
}

func (p *parser) entities(c *call) {
	for more := p.Open('}'); more; more = p.More('}') {
		name := p.Key()
		i := slices.IndexFunc(c.fetch.Batches, func(b *plan.Batch) bool { return b.Name == string(name) })
		if i < 0 {
			p.Skip()
			continue
		}
		// An entity adds to an object that has been counted.
		p.objects -= c.batches[i].entities
		c.batches[i].answer = p.value(c.fetch.Batches[i].Shape, 1)
	}
}

// value reads an object of a shape, or a scalar if shape is nil, inside a number of lists.
func (p *parser) value(shape *plan.Shape, lists int) value {
	next := p.Peek()
	switch {
	case lists > 0 && next == '[':
		return p.list(shape, lists-1)
	case lists == 0 && shape != nil && next == '{':
		if p.objects++; !p.withinLimits() {
			p.Fail(errOverLimit)
			return value{}
		}
		return p.object(shape)
	}
	start := p.At
	if p.Skip(); next == 'n' || p.Err != nil {
		return value{kind: null}
	}
	if lists > 0 || shape != nil {
		wrong := value{kind: null}
		p.annotate(&wrong, note{fault: unfit(p.fetch)})
		return wrong
	}
	return p.scalar(start)
}

// scalar returns the value that has just been skipped.
func (p *parser) scalar(start int) value {
	return value{kind: scalar, fetch: uint16(p.fetch.ID), span: span{uint32(start), uint32(p.At)}}
}

func (p *parser) list(shape *plan.Shape, lists int) value {
	base := len(p.pending)
	for more := p.Open(']'); more; more = p.More(']') {
		item := p.value(shape, lists)
		if p.pending = append(p.pending, item); !p.withinLimits() {
			p.Fail(errOverLimit)
		}
	}
	v := p.allocate(list, len(p.pending)-base)
	copy(p.members(v), p.pending[base:])
	v.fetch, p.pending = uint16(p.fetch.ID), p.pending[:base]
	return v
}

func (p *parser) object(shape *plan.Shape) value {
	v := p.newObject(shape)
	v.fetch = uint16(p.fetch.ID)
	next := 0
	for more := p.Open('}'); more; more = p.More('}') {
		slot := p.member(shape, next)
		if slot == nil {
			p.Skip()
			continue
		}
		next = slot.Index + 1
		if slot.Shape != nil || slot.Lists > 0 || p.Peek() != '"' {
			member := p.value(slot.Shape, slot.Lists)
			*p.slot(v, slot) = member
			continue
		}
		// Most members are strings.
		start := p.At
		p.SkipString()
		*p.slot(v, slot) = p.scalar(start)
		if slot == shape.Typename && p.Err == nil {
			p.setVariant(v, shape.Variant(scan.Text(p.Data[start:p.At])))
		}
	}
	return v
}

// member reads a name and returns its slot, or nil. Documents select slots in order, so the name
// is most often that of the next one.
func (p *parser) member(shape *plan.Shape, next int) *plan.Slot {
	if next < len(shape.Slots) {
		slot := shape.Slots[next]
		if end := p.At + len(slot.Member); end <= len(p.Data) && string(p.Data[p.At:end]) == slot.Member {
			p.At = end
			return slot
		}
	}
	return shape.Slot(p.Key())
}
