// Package entity holds the entities that no service owns. Each is only a key, to which every
// service adds fields of its own.
package entity

import "github.com/google/uuid"

// Run is one piece of work by an agent.
type Run struct{ ID uuid.UUID }

// Attempt is one try at a run.
type Attempt struct{ ID uuid.UUID }

// Project is a group of runs inside a tenant.
type Project struct{ ID string }

// AssetRelease is a released version of an agent or a tool.
type AssetRelease struct{ ID string }

// IsEntity marks the type for gqlgen.
func (Run) IsEntity() {}

// IsEntity marks the type for gqlgen.
func (Attempt) IsEntity() {}

// IsEntity marks the type for gqlgen.
func (Project) IsEntity() {}

// IsEntity marks the type for gqlgen.
func (AssetRelease) IsEntity() {}

// RunOf returns the run that a nullable column names, or nil.
func RunOf(id *uuid.UUID) *Run {
	if id == nil {
		return nil
	}
	return &Run{ID: *id}
}

// AttemptOf returns the attempt that a nullable column names, or nil.
func AttemptOf(id *uuid.UUID) *Attempt {
	if id == nil {
		return nil
	}
	return &Attempt{ID: *id}
}

// ProjectOf returns the project that a nullable column names, or nil.
func ProjectOf(id *string) *Project {
	if id == nil {
		return nil
	}
	return &Project{ID: *id}
}

// AssetReleaseOf returns the release that a nullable column names, or nil.
func AssetReleaseOf(id *string) *AssetRelease {
	if id == nil {
		return nil
	}
	return &AssetRelease{ID: *id}
}

// startedMark is in the id of each run that runStart makes, so that any service can tell one without asking.
var startedMark = [2]byte{0x85, 0xe2}

// NewRunID returns the id of a started run: a GUID of version 8, which begins with the time as one of version 7 does.
func NewRunID() uuid.UUID {
	id := uuid.Must(uuid.NewV7())
	copy(id[6:], startedMark[:])
	return id
}

// WasStarted reports whether an id is one of NewRunID's.
func WasStarted(id uuid.UUID) bool { return [2]byte(id[6:8]) == startedMark }
