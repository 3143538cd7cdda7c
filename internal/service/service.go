// Package service is what each subgraph gives the program: one value that holds its schema, its
// tables, and how to run it.
package service

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
)

// Service is one subgraph, not yet tied to a database.
type Service struct {
	Name string
	// SDL returns the schema as `_service` gives it.
	SDL func() string
	// Rows holds a zero row of each specified table.
	Rows []store.Row
	// Seed writes one tenant's part of a history into empty tables.
	Seed func(ctx context.Context, db *store.DB, tenant *story.Tenant) error
	// SeedStage puts a service behind those whose outcomes it takes from the story.
	SeedStage int
	// Purge applies the retention periods as of db.Now.
	Purge func(ctx context.Context, db *store.DB, dryRun bool) ([]Purged, error)
	// Open readies the service to answer. It sends nothing to the database.
	Open func(env Env) (*Instance, error)
}

// Env is what the program gives a service.
type Env struct {
	DB     *store.DB
	Log    *slog.Logger
	Limits limits.Limits
	// Settings decodes the service's own section of the config file over the defaults in a struct
	// with yaml tags. An unknown key is an error that names its line.
	Settings func(into any) error
	// Peers asks other services. Its methods say so if they cannot.
	Peers *peers.Client
	// Secret is what the deployment's processes share. Its methods say so if there is none.
	Secret auth.Secret
	// Authenticate and Issuers are for a service's own routes. PublicURL, with no final slash, is where people reach the deployment.
	// The functions work once the server listens.
	Authenticate wire.Authenticator
	Issuers      []string
	PublicURL    func() string
}

// Instance is a service that is ready to answer.
type Instance struct {
	// Engine trusts wire.Request.Identity, which the transport in front of it has verified.
	Engine wire.Engine
	// Routes are further handlers, by http.ServeMux pattern. They do their own authentication.
	Routes map[string]http.Handler
	Jobs   []job.Job
	Gauges []Gauge
	// CloseStreams, which may be nil, ends what the routes hold open.
	CloseStreams func(context.Context)
}

// Purged counts the rows of one kind that were past their period. Their children went with them.
type Purged struct {
	Kind string
	Rows int
}

// Specified reports whether the service is one of the five whose tables are specified. A deployment may lack any other.
func (s Service) Specified() bool { return len(s.Rows) > 0 }
