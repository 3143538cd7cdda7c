package cli

import "testing"

func TestGCPercent(t *testing.T) {
	const megabyte = 1 << 20
	for live, want := range map[uint64]int{0: 1600, 4 * megabyte: 1600, 16 * megabyte: 400, 64 * megabyte: 100, 300 * megabyte: 100} {
		if got := gcPercent(live, 64*megabyte); got != want {
			t.Errorf("with %d bytes live: %d, want %d", live, got, want)
		}
	}
}
