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
