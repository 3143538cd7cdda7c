package execute

import (
	"strconv"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// This file writes parts in the two formats: that of 2022, in which each increment has its path, and
// v0.2, in which fragments are announced under an id, and completed.

func (r *run) hasIDs() bool { return r.Client.Parts == wire.PartsV02 }

func appendLabel(out []byte, p *pending) []byte {
	if p.Label == "" {
		return out
	}
	return append(append(out, `,"label":`...), p.Label...)
}

func appendID(out []byte, p *pending) []byte {
	return append(strconv.AppendInt(append(out, `,{"id":"`...), int64(p.id-1), 10), '"')
}

func (r *run) writeAnnounced(p *pending) {
	if d := r.parts; r.hasIDs() {
		before := len(d.announced)
		d.announced = append(appendLabel(appendPath(append(appendID(d.announced, p), `,"path":`...), p.path, ""), p), '}')
		d.bytes += len(d.announced) - before
	}
}

func (r *run) writeCompleted(p *pending) {
	if d := r.parts; r.hasIDs() {
		d.completed = append(appendList(appendID(d.completed, p), "errors", p.failure), '}')
	}
}

func (r *run) writeIncrement(p *pending, path []pathStep, data, errs []byte, whole bool) {
	out := r.parts.incremental
	switch {
	case !r.hasIDs():
		out = appendLabel(appendPath(append(out, `,{"path":`...), path, ""), p)
	case !whole:
		return
	case len(path) > len(p.path):
		out = appendPath(append(appendID(out, p), `,"subPath":`...), path[len(p.path):], "")
	default:
		out = appendID(out, p)
	}
	r.parts.bytes += len(out) - len(r.parts.incremental)
	r.parts.incremental = append(appendList(append(append(out, `,"data":`...), data...), "errors", errs), '}')
}

// appendLists moves what has been written for the next part to dst.
func (r *run) appendLists(dst []byte) []byte {
	d := r.parts
	dst = appendList(appendList(appendList(dst, "pending", d.announced), "incremental", d.incremental), "completed", d.completed)
	d.announced, d.incremental, d.completed = d.announced[:0], d.incremental[:0], d.completed[:0]
	return dst
}
