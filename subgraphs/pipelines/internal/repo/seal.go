package repo

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// sealed returns the endpoint with its keys encrypted under the key file's first secret. With no such file they stay as they are.
func (r Repo) sealed(e *domain.WebhookEndpoint) (*domain.WebhookEndpoint, error) {
	var failure error
	e = e.WithKeys(r.DB.Now(), func(key string) string {
		if auth.IsSealed(key) {
			return r.Secret.Reseal(e.ID.String(), key)
		}
		text, err := r.Secret.Seal(e.ID.String(), []byte(key))
		failure = cmp.Or(failure, err)
		return cmp.Or(text, key)
	})
	return e, failure
}

// forStoring is sealed, for which having no shared secret is no failure.
func (r Repo) forStoring(e *domain.WebhookEndpoint) (*domain.WebhookEndpoint, error) {
	e, err := r.sealed(e)
	if errors.Is(err, auth.ErrNoSecret) {
		err = nil
	}
	return e, err
}

// Unsealed returns the endpoint with the keys that can be read. Its error tells of one that cannot.
func (r Repo) Unsealed(e *domain.WebhookEndpoint) (*domain.WebhookEndpoint, error) {
	var failure error
	e = e.WithKeys(r.DB.Now(), func(key string) string {
		if !auth.IsSealed(key) {
			return key
		}
		plain, err := r.Secret.Unseal(e.ID.String(), key)
		failure = cmp.Or(failure, err)
		return string(plain)
	})
	return e, failure
}

// Sealing encrypts the keys that an earlier release stored, and moves them all to the key file's first secret.
func (r Repo) Sealing(log *slog.Logger) job.Job {
	warn := sync.OnceFunc(func() { log.Warn("GitHub's webhook secrets are stored unencrypted", "error", auth.ErrNoSecret) })
	return job.Job{Name: "encrypting webhook secrets", Every: time.Minute, AtStart: true, Due: job.Always(func(ctx context.Context) error {
		endpoints, failure := store.From[domain.WebhookEndpoint](r.DB.AcrossTenants()).Where(store.IsNull("DeletedAt")).All(ctx)
		for _, e := range endpoints {
			next, err := r.sealed(e)
			if errors.Is(err, auth.ErrNoSecret) {
				warn()
				continue
			}
			if err == nil && next.SecretsJSON != e.SecretsJSON {
				err = r.DB.Write(ctx, e.TenantID, func(tx *store.Tx) error {
					before, err := store.LockRow[domain.WebhookEndpoint](ctx, tx, e.ID)
					if before == nil || before.SecretsJSON != e.SecretsJSON {
						return err
					}
					after := *before
					after.SecretsJSON = next.SecretsJSON
					return store.Update(ctx, tx, before, &after)
				})
			}
			failure = cmp.Or(failure, err)
		}
		return failure
	})}
}
