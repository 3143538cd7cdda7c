// Package repo runs the tools service's commands, each as one transaction. Locks are taken in this
// order: an idempotency key, the catalogue or a call's row, a run's fence, a tool's rate limits.
package repo

import (
	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/kernel/cache"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// Repo is the service's tables.
type Repo struct {
	// Peers may be nil.
	Peers      *peers.Client
	db         *store.DB
	screenings *cache.Cache[[3]string, screening]
}

// New returns the repository on a database.
func New(db *store.DB) Repo {
	return Repo{db: db, screenings: cache.New[[3]string, screening](cachedScreeningBytes)}
}

// ToolSubject names a tool version's history. No id or version holds a tab.
func ToolSubject(t *domain.Tool) command.Subject {
	return command.SubjectOf("tool", t.ToolID+"\t"+t.Version)
}

// InvocationSubject names a call's history.
func InvocationSubject(id uuid.UUID) command.Subject { return command.SubjectOf("invocation", id) }

// SandboxSubject names a sandbox lease's history.
func SandboxSubject(id uuid.UUID) command.Subject { return command.SubjectOf("sandbox", id) }

func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
