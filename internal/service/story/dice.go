package story

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
)

// Dice makes choices that are the same each time for the same labels.
type Dice struct{ *rand.Rand }

// NewDice returns dice for one purpose, which the labels name.
func NewDice(labels ...any) Dice {
	sum := sha256.Sum256(fmt.Appendln(nil, labels...))
	return Dice{rand.New(rand.NewPCG(binary.BigEndian.Uint64(sum[:8]), binary.BigEndian.Uint64(sum[8:])))}
}

// ID returns a version 7 GUID for a row made at that time, so that seeded ids sort as live ones do.
func (d Dice) ID(at time.Time) uuid.UUID {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], uint64(at.UnixMilli())<<16|0x7000|d.Uint64N(0x1000))
	binary.BigEndian.PutUint64(id[8:], d.Uint64()>>2|1<<63)
	return id
}

// Hex returns that many hexadecimal digits, as of a commit or a hash.
func (d Dice) Hex(digits int) string {
	var bytes []byte
	for len(bytes)*2 < digits {
		bytes = binary.BigEndian.AppendUint64(bytes, d.Uint64())
	}
	return hex.EncodeToString(bytes)[:digits]
}

// OneIn is true about once in n throws.
func (d Dice) OneIn(n int) bool { return d.IntN(n) == 0 }

// Pick returns one of the choices.
func Pick[T any](d Dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// Span is a stretch of time.
type Span struct{ Start, End time.Time }

// At returns the moment that lies a fraction of the way through the span, to the millisecond.
func (s Span) At(fraction float64) time.Time {
	return s.Start.Add(time.Duration(float64(s.End.Sub(s.Start)) * fraction)).Truncate(time.Millisecond)
}

// Part returns the i-th of n equal parts of the span.
func (s Span) Part(i, n int) Span {
	return Span{s.At(float64(i) / float64(n)), s.At(float64(i+1) / float64(n))}
}
