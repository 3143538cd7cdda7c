package repo

import (
	"context"
	"fmt"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/arguments"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// busyWindow is how many calls a window must hold for their number to be kept. Fewer are counted each time.
const busyWindow = 50

// rateWindow is the number of calls that count against a limit, of those requested after Since.
type rateWindow struct {
	TenantID  string    `bun:"TenantId"`
	ToolKey   string    `bun:"ToolKey"`
	WindowKey string    `bun:"WindowKey"`
	Since     time.Time `bun:"Since"`
	Calls     int       `bun:"Calls"`
}

func (rateWindow) TableName() string { return "ToolRateWindows" }

// rates is where a request stands against its tool's limits.
type rates struct {
	spent []domain.SpentLimit
	// windows has each limit's stored row, which may be nil, and its count as of now.
	windows map[string][2]*rateWindow
}

// lockRates keeps other calls of the tool from being admitted or withdrawn, and returns its key.
func lockRates(ctx context.Context, tx *command.Tx, toolID, version string) (string, error) {
	label := (&domain.Tool{ToolID: toolID, Version: version}).Label()
	return arguments.Hash(graph.JSON(label)), tx.Lock(ctx, "rate", label)
}

func readRates(ctx context.Context, tx *command.Tx, tool *domain.Tool, request *domain.Request) (r rates, err error) {
	limits := tool.RateLimits()
	if len(limits) == 0 {
		return r, nil
	}
	toolKey, err := lockRates(ctx, tx, tool.ToolID, tool.Version)
	if err != nil {
		return r, err
	}
	r.windows = map[string][2]*rateWindow{}
	for _, limit := range limits {
		now := &rateWindow{ToolKey: toolKey, WindowKey: fmt.Sprint(limit.PerSeconds, " ", limit.Scope), Since: tx.Now().Add(-limit.Window())}
		calls := store.From[domain.ToolInvocation](tx).Where(
			store.Eq("ToolId", tool.ToolID), store.Eq("ToolVersion", tool.Version), store.Not(store.In("State", domain.Denied, domain.Cancelled)))
		switch limit.Scope {
		case domain.PerProject:
			calls, now.WindowKey = calls.Where(store.Eq("ProjectId", request.ProjectID)), now.WindowKey+" "+request.ProjectID
		case domain.PerRun:
			calls, now.WindowKey = calls.Where(store.Eq("RunId", request.RunID)), fmt.Sprint(now.WindowKey, " ", request.RunID)
		}
		stored, err := now.count(ctx, tx, calls)
		if err != nil {
			return r, err
		}
		if r.windows[now.WindowKey] = [2]*rateWindow{stored, now}; now.Calls < limit.Calls {
			continue
		}
		oldest, err := calls.Where(store.Gt("StartedAt", now.Since)).OrderBy("StartedAt").First(ctx)
		if err != nil {
			return r, err
		}
		if oldest != nil {
			r.spent = append(r.spent, domain.SpentLimit{ToolRateLimit: limit, Until: oldest.StartedAt.Add(limit.Window())})
		}
	}
	return r, nil
}

// count fills in Calls. With a stored row, which it returns, it counts only the calls that have left the window since.
func (w *rateWindow) count(ctx context.Context, tx *command.Tx, calls store.Query[domain.ToolInvocation]) (*rateWindow, error) {
	stored, err := store.Get[rateWindow](ctx, tx, w.ToolKey, w.WindowKey)
	if err != nil {
		return nil, err
	}
	if stored == nil || stored.Since.After(w.Since) { // replicas' clocks can differ
		w.Calls, err = calls.Where(store.Gt("StartedAt", w.Since)).Count(ctx)
		return stored, err
	}
	left, err := calls.Where(store.Gt("StartedAt", stored.Since), store.Le("StartedAt", w.Since)).Count(ctx)
	w.Calls = stored.Calls - left
	return stored, err
}

// save keeps the counts of the busy windows, with the request among them if it counts.
func (r rates) save(ctx context.Context, tx *command.Tx, counts bool) (err error) {
	for _, window := range r.windows {
		stored, now := window[0], window[1]
		if counts {
			now.Calls++
		}
		switch {
		case err != nil:
		case now.Calls >= busyWindow:
			err = store.Save(ctx, tx, stored, now)
		case stored != nil:
			err = store.Delete(ctx, tx, stored)
		}
	}
	return err
}

// forgetRates is for a call that counted, and does so no more.
func forgetRates(ctx context.Context, tx *command.Tx, call *domain.ToolInvocation) error {
	toolKey, err := lockRates(ctx, tx, call.ToolID, call.ToolVersion)
	if err == nil {
		_, err = store.From[rateWindow](tx).Where(store.Eq("ToolKey", toolKey)).Delete(ctx)
	}
	return err
}
