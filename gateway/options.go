package gateway

import (
	"cmp"
	"log/slog"

	"github.com/rungraph/rungraph/gateway/internal/transport"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

type (
	// Engine answers the GraphQL requests of one subgraph.
	Engine = wire.Engine
	// Operation is a request that an Engine has made ready to run.
	Operation = wire.Operation
	// Request is one GraphQL request.
	Request = wire.Request
	// Refusal is an answer with errors and no data.
	Refusal = wire.Refusal
	// Identity is what a verified token says of its bearer.
	Identity = wire.Identity
	// Authenticator verifies the value of an Authorization header.
	Authenticator = wire.Authenticator
	// Limits bounds what one request or one tenant can cost.
	Limits = limits.Limits
)

// Options configures a Gateway or a Handler.
type Options struct {
	// Authenticate checks every caller. When it is nil, that is left to the subgraphs.
	Authenticate Authenticator
	// Local holds the subgraphs of this process by name. A Gateway calls them in memory, with the
	// client's Identity and forwarded headers, unless Config gives them a URL.
	Local map[string]Engine
	// Log is slog.Default when nil.
	Log *slog.Logger
	// Config is DefaultConfig when it is the zero value.
	Config Config
}

func (o Options) checked() (Options, error) {
	var err error
	o.Log = cmp.Or(o.Log, slog.Default())
	o.Config, err = o.Config.checked()
	return o, err
}

func (o Options) transport(role string) transport.Options {
	options := transport.Options{
		Role:         role,
		Authenticate: o.Authenticate,
		Limits:       o.Config.Limits,
		CORS:         transport.CORS(o.Config.CORS),
		Compression:  o.Config.Compression,
		Log:          o.Log,
	}
	if o.Config.PersistedQueries.Enabled {
		options.Documents.PersistedBytes = o.Config.PersistedQueries.CacheBytes
	}
	return options
}
