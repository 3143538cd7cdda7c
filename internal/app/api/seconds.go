package api

import (
	"fmt"
	"math"
	"time"

	"github.com/rungraph/rungraph/internal/app/config"
)

// Seconds is written as a duration, in a file or a flag, and sent as a number.
type Seconds int

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Seconds) UnmarshalText(text []byte) error { return s.Set(string(text)) }

// Set implements pflag.Value.
func (s *Seconds) Set(text string) error {
	duration, err := config.ParseDuration(text)
	if err == nil && (duration%time.Second != 0 || duration/time.Second > math.MaxInt32) {
		return fmt.Errorf("%q must be whole seconds, and under 68 years", text)
	}
	*s = Seconds(duration / time.Second)
	return err
}

// Duration returns the same time.
func (s Seconds) Duration() time.Duration { return time.Duration(s) * time.Second }

func (s Seconds) String() string { return s.Duration().String() }

// Type implements pflag.Value.
func (Seconds) Type() string { return "DURATION" }
