// Package limits bounds what one request or one tenant can cost, in the gateway and in the
// subgraphs alike.
package limits

import (
	"fmt"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Limits is the `limits` section of the config file. Start from Default.
type Limits struct {
	BodyBytes        int `yaml:"body_bytes"`
	WebhookBodyBytes int `yaml:"webhook_body_bytes"`
	HeaderBytes      int `yaml:"header_bytes"`

	Tokens  int `yaml:"tokens"`
	Nesting int `yaml:"nesting"`
	Depth   int `yaml:"depth"`
	Fields  int `yaml:"fields"`
	Aliases int `yaml:"aliases"`

	// Objects and ResponseBytes bound the work of one operation, or of one subscription event.
	Objects       int           `yaml:"objects"`
	ResponseBytes int           `yaml:"response_bytes"`
	Time          time.Duration `yaml:"time"`

	SocketSubscriptions int `yaml:"socket_subscriptions"`
	TenantSubscriptions int `yaml:"tenant_subscriptions"`
	QueuedEvents        int `yaml:"queued_events"`

	// TenantRequests run at once for one tenant; TenantQueue more wait their turn.
	TenantRequests int `yaml:"tenant_requests"`
	TenantQueue    int `yaml:"tenant_queue"`
}

// Default returns the limits in force when none is configured.
func Default() Limits {
	return Limits{
		BodyBytes: 8 << 20, WebhookBodyBytes: 25 << 20, HeaderBytes: 64 << 10,
		Tokens: 50_000, Nesting: 500, Depth: 100, Fields: 20_000, Aliases: 1_000,
		Objects: 200_000, ResponseBytes: 64 << 20, Time: time.Minute,
		SocketSubscriptions: 200, TenantSubscriptions: 10_000, QueuedEvents: 1_024,
		TenantRequests: 32, TenantQueue: 1_000,
	}
}

// Exceeded is the error for a limit that was passed. It names the limit and its setting, as in
// Exceeded("query depth", "depth", 100).
func Exceeded(what, setting string, limit any) *gqlerror.Error {
	return &gqlerror.Error{
		Message:    fmt.Sprintf("%s exceeds the limit of %v (setting limits.%s)", what, limit, setting),
		Extensions: map[string]any{"code": wire.CodeLimitExceeded, "setting": "limits." + setting},
	}
}
