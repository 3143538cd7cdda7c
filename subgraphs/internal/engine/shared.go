package engine

import (
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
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

// Feed resolves the service's feed, such as Query.capacityFeed.
func (SharedRoots) Feed(ctx context.Context, after *string, first *int, toStates []string) (*feed.Page, error) {
	return operationOf(ctx).feed.Page(ctx, load.Scope(ctx), after, first, toStates)
}

// FeedHeads resolves the one field that crosses tenants, such as Query.capacityFeedHeads.
func (SharedRoots) FeedHeads(ctx context.Context, seconds *int) ([]*feed.Head, error) {
	if !command.Caller(ctx).Service {
		return nil, &graph.Error{Code: wire.CodeForbidden, Message: "only rungraph's own services may list the tenants' feeds"}
	}
	return operationOf(ctx).feed.Heads(ctx, seconds)
}

// SharedStreams resolves the subscription that every service has. A subgraph's subscription resolver embeds it.
type SharedStreams struct{}

// Feed resolves the service's feed, such as Subscription.capacityFeed.
func (SharedStreams) Feed(ctx context.Context, after *string) (<-chan *feed.Entry, error) {
	o := operationOf(ctx)
	produce, err := o.feed.Subscribe(ctx, o.scope(), after)
	if err != nil {
		return nil, err
	}
	return Stream(ctx, produce), nil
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
