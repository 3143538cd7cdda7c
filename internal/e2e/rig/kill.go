package rig

import (
	"context"
	"strings"
	"time"
)

// KillAfter starts a server's command, kills it after that long, and reports whether it had become ready.
func (r *Rig) KillAfter(life time.Duration, args ...string) bool {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), life)
	defer cancel()
	output, err := r.command(ctx, args).CombinedOutput()
	if ctx.Err() == nil || life > patience {
		r.t.Fatalf("rungraph %s did not become ready: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.Contains(string(output), "ready at")
}
