package resolver

import (
	"context"

	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/live"
)

func (s subscription) RolloutProgress(ctx context.Context, id string, afterSequence *int) (<-chan *domain.RolloutProgress, error) {
	key, err := load.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return engine.Stream(ctx, func(send live.Send) error {
		return s.streams.Progress(ctx, command.Caller(ctx), key, afterSequence, send)
	}), nil
}

func (s subscription) RolloutChanged(ctx context.Context, productID *string, includeUnfinished *bool) (<-chan *domain.RolloutProgress, error) {
	if productID != nil {
		if err := load.Name("productId", *productID, domain.ProductIDLength); err != nil {
			return nil, err
		}
	}
	return engine.Stream(ctx, func(send live.Send) error {
		return s.streams.Changes(ctx, command.Caller(ctx), productID, includeUnfinished != nil && *includeUnfinished, send)
	}), nil
}
