package graph

import (
	"fmt"
	"slices"

	"github.com/google/uuid"
)

// Reach is the part of a tenant that a token is for. The zero Reach is all of it.
type Reach struct {
	// RunID is set in a run's own token, whose Projects is that run's project.
	RunID *uuid.UUID
	// Projects, unless it is nil, lists all whose rows can be seen.
	Projects []string
}

// Narrow reports whether some of the tenant is out of reach.
func (r Reach) Narrow() bool { return r.RunID != nil || r.Projects != nil }

// Sees reports whether an object of that run and project, either of which may be nil, can be read.
func (r Reach) Sees(run *uuid.UUID, project *string) bool {
	if r.RunID != nil {
		return run != nil && *run == *r.RunID
	}
	return project == nil || r.Has(*project)
}

// Has reports whether a project is in reach.
func (r Reach) Has(project string) bool {
	return r.Projects == nil || slices.Contains(r.Projects, project)
}

// Key is equal for reaches that see the same.
func (r Reach) Key() string {
	if !r.Narrow() {
		return ""
	}
	return fmt.Sprintf("%v %q", r.RunID, r.Projects)
}

// Ownership says whose a table's rows are, where its columns RunId and ProjectId do not. A row type gives it by a method of that
// name. A run's token sees none of a table that says nothing, and a token for some projects sees all of it.
type Ownership struct {
	// Shared rows are for every run to read.
	Shared bool
	// RunColumn stands for RunId.
	RunColumn string
	// Parent is a row of the table whose primary key is in Column.
	Parent any
	Column string
}
