package repo

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/attest"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// lineageWait is how long after its end a rollout's evidence waits for a lineage that could not be taken.
const lineageWait = time.Hour

// attest takes a started rollout's lineage, and signs its evidence once it has ended. It reports whether that is done with.
func (r Repo) attest(ctx context.Context, rollout *domain.Rollout, d *domain.Dossier) (bool, error) {
	if !d.Attests {
		return false, nil
	}
	stored, err := store.Get[domain.Evidence](ctx, r.DB.Tenant(d.TenantID).Without("LineageJson", "EnvelopeJson"), rollout.ID)
	if stored == nil && err == nil {
		err = r.takeLineage(ctx, rollout)
	}
	if err != nil || !rollout.State.IsFinal() {
		return false, err
	}
	err = r.DB.Write(ctx, d.TenantID, func(tx *store.Tx) error { return r.sign(ctx, tx, rollout.ID) })
	if errors.Is(err, auth.ErrNoSecret) {
		r.Log.WarnContext(ctx, "a rollout gets no evidence", "tenant", d.TenantID, "rollout", rollout.ID, "error", err)
		return true, nil
	}
	return err == nil, err
}

func (r Repo) takeLineage(ctx context.Context, rollout *domain.Rollout) error {
	q, err := r.question(ctx, rollout)
	if err != nil {
		return err
	}
	taken := domain.TakenLineage{At: r.DB.Now()}
	if taken.Lineage, err = q.ForEvidence(ctx); err != nil {
		if r.Peers != nil && (rollout.CompletedAt == nil || taken.At.Sub(*rollout.CompletedAt) < lineageWait) {
			return err
		}
		taken.Problem, taken.Commits = problemOf(err), q.Commits
	}
	return r.DB.Write(ctx, rollout.TenantID, func(tx *store.Tx) error {
		if stored, err := store.Get[domain.Evidence](ctx, tx.Without("LineageJson", "EnvelopeJson"), rollout.ID); stored != nil || err != nil {
			return err
		}
		return store.Insert(ctx, tx, &domain.Evidence{RolloutID: rollout.ID, LineageJSON: new(graph.EncodeJSON(taken))})
	})
}

func (r Repo) sign(ctx context.Context, tx *store.Tx, id uuid.UUID) error {
	stored, err := store.LockRow[domain.Evidence](ctx, tx, id)
	if stored == nil || stored.SignedAt != nil {
		return err
	}
	standings, err := ReadStandings(ctx, tx, []uuid.UUID{id})
	if err != nil || standings[0] == nil {
		return err
	}
	dossier, err := store.Get[domain.Dossier](ctx, tx, id)
	if err != nil {
		return err
	}
	key, err := r.signingKey(ctx, tx)
	if err != nil {
		return err
	}
	envelope, err := attest.Sign(key, standings[0].Statement(dossier, *stored.LineageJSON))
	return cmp.Or(err, store.Update(ctx, tx, stored, &domain.Evidence{RolloutID: id, EnvelopeJSON: new(graph.JSON(envelope)), SignedAt: new(tx.Now())}))
}

// signingKey returns the tenant's newest key. It makes one if there is none, or if that was sealed under a secret which is gone.
func (r Repo) signingKey(ctx context.Context, tx *store.Tx) (attest.Key, error) {
	if err := tx.Lock(ctx, "key", ""); err != nil {
		return attest.Key{}, err
	}
	newest, err := store.From[domain.EvidenceKey](tx).OrderBy("-CreatedAt").First(ctx)
	if err != nil {
		return attest.Key{}, err
	}
	if newest != nil {
		private, err := r.Secret.Unseal(tx.TenantID()+" "+newest.ID, newest.Sealed)
		if !errors.Is(err, auth.ErrKeyLost) {
			return attest.Key{ID: newest.ID, Private: private}, err
		}
	}
	key, err := attest.NewKey()
	if err != nil {
		return key, err
	}
	sealed, err := r.Secret.Seal(tx.TenantID()+" "+key.ID, key.Private)
	if err != nil {
		return key, err
	}
	return key, store.Insert(ctx, tx, &domain.EvidenceKey{ID: key.ID, PublicKeyPem: key.PublicPEM, Sealed: sealed, CreatedAt: tx.Now()})
}
