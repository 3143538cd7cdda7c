package engine

import (
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
)

// SharedRoots resolves the root fields of the shared SDL. A subgraph's query resolver embeds it.
type SharedRoots struct{}

// Viewer resolves Query.viewer.
func (SharedRoots) Viewer(ctx context.Context) (*graph.Caller, error) {
	return command.Caller(ctx), nil
}

// Retention resolves Query.retention.
func (SharedRoots) Retention(context.Context) (*retention.Periods, error) {
	return &retention.InForce, nil
}

// Run resolves Query.run.
func (SharedRoots) Run(_ context.Context, id string) (*entity.Run, error) {
	key, err := load.GUID("id", id)
	return &entity.Run{ID: key}, err
}

// Attempt resolves Query.attempt.
func (SharedRoots) Attempt(_ context.Context, id string) (*entity.Attempt, error) {
	key, err := load.GUID("id", id)
	return &entity.Attempt{ID: key}, err
}

// Project resolves Query.project.
func (SharedRoots) Project(_ context.Context, id string) (*entity.Project, error) {
	return &entity.Project{ID: id}, load.Name("id", id, 64)
}

// AssetRelease resolves Query.assetRelease.
func (SharedRoots) AssetRelease(_ context.Context, id string) (*entity.AssetRelease, error) {
	return &entity.AssetRelease{ID: id}, load.Name("id", id, 256)
}

// SharedEntities finds the entities that are only a key. A subgraph's entity resolver embeds it.
type SharedEntities struct{}

// FindRunByID resolves a Run representation.
func (SharedEntities) FindRunByID(ctx context.Context, id string) (*entity.Run, error) {
	return SharedRoots{}.Run(ctx, id)
}

// FindAttemptByID resolves an Attempt representation.
func (SharedEntities) FindAttemptByID(ctx context.Context, id string) (*entity.Attempt, error) {
	return SharedRoots{}.Attempt(ctx, id)
}

// FindProjectByID resolves a Project representation.
func (SharedEntities) FindProjectByID(_ context.Context, id string) (*entity.Project, error) {
	return &entity.Project{ID: id}, nil
}

// FindAssetReleaseByID resolves an AssetRelease representation.
func (SharedEntities) FindAssetReleaseByID(_ context.Context, id string) (*entity.AssetRelease, error) {
	return &entity.AssetRelease{ID: id}, nil
}
