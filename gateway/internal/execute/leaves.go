package execute

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/scan"
)

// scalar writes a leaf as the subgraph did, if the client's schema allows the value.
func (w *writer) scalar(v value, o *plan.Output) (fits bool) {
	text := w.text(v)
	switch first := text[0]; o.Leaf {
	case plan.String:
		fits = first == '"'
	case plan.Float:
		fits = scan.IsNumber(text)
	case plan.Int:
		text, fits = wholeNumber(text, 32)
	case plan.Boolean:
		fits = first == 't' || first == 'f'
	case plan.ID:
		if fits = first == '"'; scan.IsNumber(text) {
			if bytes.ContainsAny(text, ".eE") {
				if text, fits = wholeNumber(text, 54); !fits {
					return false
				}
			}
			w.out = append(append(append(w.out, '"'), text...), '"')
			return true
		}
	case plan.Enum:
		fits = first == '"' && o.Field.Named.Values[string(scan.Text(text))]
	case plan.Custom:
		// A line break in the response would end a server-sent event.
		if fits = true; first != '"' && bytes.ContainsAny(text, "\r\n") {
			var compact bytes.Buffer
			fits = json.Compact(&compact, text) == nil
			text = compact.Bytes()
		}
	}
	if fits {
		w.out = append(w.out, text...)
	}
	return fits
}

// wholeNumber returns the digits of a JSON value that is an integer of some bits, as 12.0 and 1e3 are.
func wholeNumber(text []byte, bits int) (_ []byte, ok bool) {
	if len(text) < 10 && !slices.ContainsFunc(text, func(c byte) bool { return c < '0' || c > '9' }) {
		return text, true
	}
	number, err := strconv.ParseFloat(string(text), 64)
	if limit := math.Ldexp(1, bits-1); !scan.IsNumber(text) || err != nil || number != math.Trunc(number) || number < -limit || number >= limit {
		return nil, false
	}
	return strconv.AppendInt(nil, int64(number), 10), true
}
