package scalar

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/99designs/gqlgen/graphql"
)

func FuzzScalarsRoundTrip(f *testing.F) {
	for _, seed := range []string{"2026-01-02T03:04:05.678+01:00", "-12.50", "1e30", "9223372036854775807", "{0198C0DE-0000-7000-8000-0123456789AB}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		roundTrip(t, text, UnmarshalDateTime, MarshalDateTime)
		roundTrip(t, text, UnmarshalDecimal, MarshalDecimal)
		roundTrip(t, text, UnmarshalBigInt, MarshalBigInt)
		roundTrip(t, text, UnmarshalGUID, MarshalGUID)
	})
}

// roundTrip checks that a value which is accepted is written as a short JSON string, and that this means the same if it is accepted too.
func roundTrip[V any](t *testing.T, text string, read func(any) (V, error), write func(V) graphql.Marshaler) {
	written := func(value V) (text string) {
		var out bytes.Buffer
		if write(value).MarshalGQL(&out); json.Unmarshal(out.Bytes(), &text) != nil || len(text) > 1000 {
			t.Fatalf("%v is written as %.100s", value, &out)
		}
		return text
	}
	value, err := read(text)
	if err != nil {
		return
	}
	if again, err := read(written(value)); err == nil && written(again) != written(value) {
		t.Errorf("%q is first %s, and then %s", text, written(value), written(again))
	}
}
