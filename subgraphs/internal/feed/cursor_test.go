package feed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/subgraphs/internal/command"
)

func FuzzPlace(f *testing.F) {
	f.Add(fmt.Sprintf(command.PlaceForm, 1, 2, "0198c0de-0000-7000-8000-0123456789ab"))
	f.Add(endOf(7))
	f.Fuzz(func(t *testing.T, place string) {
		const longest = 100
		if _, err := behind(place); err == nil && (len(place) > longest || strings.HasPrefix(place, "-")) {
			t.Errorf("%q is taken for a place", place)
		}
	})
}
