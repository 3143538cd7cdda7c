package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/lineage"
)

// SetGates replaces a product's gates.
func (r Repo) SetGates(ctx context.Context, id string, given []domain.RolloutGateKind, expectedVersion *string) (*domain.RolloutProduct, error) {
	kinds := slices.DeleteFunc(slices.Clone(domain.GateKinds), func(kind domain.RolloutGateKind) bool { return !slices.Contains(given, kind) })
	return r.changeProduct(ctx, id, func(tx *command.Tx, _ *domain.RolloutProduct, _ *domain.RolloutProductRetirement) error {
		stored, err := store.Get[domain.ProductGates](ctx, tx, id)
		if err := cmp.Or(err, rule.Expect(expectedVersion, stored.Version(), "list of gates")); err != nil || slices.Equal(stored.Kinds(), kinds) {
			return err
		}
		tx.Record(ProductSubject(id), command.Change{Detail: fmt.Sprintf("its gates are %v", kinds)})
		if len(kinds) == 0 {
			return store.Delete(ctx, tx, stored)
		}
		return store.Save(ctx, tx, stored, &domain.ProductGates{ProductID: id, JSON: graph.EncodeJSON(kinds)})
	})
}

// readGates adds a locked standing's gates and dossier.
func readGates(ctx context.Context, tx *command.Tx, standing *domain.Standing) error {
	gates, err := store.Get[domain.ProductGates](ctx, tx, standing.Rollout.ProductID)
	if standing.Gates = gates.For(standing.Rollout); len(standing.Gates) > 0 {
		standing.Dossier, err = store.Get[domain.Dossier](ctx, tx, standing.Rollout.ID)
	}
	return err
}

func (r Repo) question(ctx context.Context, rollout *domain.Rollout) (lineage.Question, error) {
	q := lineage.Question{Peers: r.Peers, Tenant: rollout.TenantID, SourceRun: rollout.SourceRunID}
	changes, err := store.From[domain.RolloutChange](r.DB.Tenant(rollout.TenantID)).Where(store.Eq("RolloutId", rollout.ID)).All(ctx)
	for _, change := range changes {
		if change.Listed {
			q.Commits = append(q.Commits, change.Commit)
		}
	}
	return q, err
}

// Judge asks the other services about a rollout. No transaction may be open.
func (r Repo) Judge(ctx context.Context, rollout *domain.Rollout) (v domain.Verdict, _ error) {
	gates, err := store.Get[domain.ProductGates](ctx, r.DB.Tenant(rollout.TenantID), rollout.ProductID)
	if v.Kinds = gates.For(rollout); len(v.Kinds) == 0 {
		return v, err
	}
	q, err := r.question(ctx, rollout)
	if err != nil {
		return v, err
	}
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	v.Lineage, err = q.Ask(ctx, lineage.ForGates(v.Kinds))
	v.Problem = problemOf(err)
	return v, nil
}

// problemOf says why another service gave no answer, as far as a tenant may know.
func problemOf(err error) string {
	coded, _ := errors.AsType[*graph.Error](err)
	switch {
	case err == nil:
		return ""
	case peers.IsAbsent(err):
		return "a service that they need is not a part of this deployment"
	case coded != nil:
		return coded.Message
	}
	return "another service did not answer"
}

// judgeNamed is Judge for a command's argument "id". What is wrong with that, the command itself will say.
func (r Repo) judgeNamed(ctx context.Context, id string) (domain.Verdict, error) {
	key, _ := rule.ParseGUID(id)
	rollout, err := store.Get[domain.Rollout](ctx, load.Scope(ctx).Without("WavesJson"), key)
	if rollout == nil {
		return domain.Verdict{}, err
	}
	return r.Judge(ctx, rollout)
}

// Override lets a rollout pass a gate.
func (r Repo) Override(ctx context.Context, id string, gate domain.RolloutGateKind, reason string, digest *string) (*domain.Rollout, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, rule.Refuse(rule.Invalid, "reason", "reason must say why the gate does not matter here")
	}
	verdict, err := r.judgeNamed(ctx, id)
	if err != nil {
		return nil, err
	}
	return r.change(ctx, id, func(tx *command.Tx, standing *domain.Standing) (*domain.Step, error) {
		step := standing.Step(causeOf(tx))
		err := step.Override(gate, verdict, digest)
		if len(step.Events) > 0 {
			tx.Record(RolloutSubject(step.Rollout.ID), command.Change{Detail: "overrode the gate " + string(gate)}.Of(step.Rollout.SourceRunID, nil))
		}
		return step, err
	})
}

// JudgeWave lets a rollout that waits for its gates go on, or halts it.
func (r Repo) JudgeWave(ctx context.Context, of *domain.Status) error {
	rollout, err := store.Get[domain.Rollout](ctx, r.DB.Tenant(of.TenantID).Without("WavesJson"), of.RolloutID)
	if rollout == nil {
		return err
	}
	verdict, err := r.Judge(ctx, rollout)
	if err != nil {
		return err
	}
	return r.Background(ctx, of, func(step *domain.Step) { step.Judge(verdict, of.LastSequence) })
}
