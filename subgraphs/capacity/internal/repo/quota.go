package repo

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// SetQuota creates or replaces the quota of the tenant or of a project.
func (r *Repo) SetQuota(ctx context.Context, in *domain.QuotaInput, expectedVersion *string) (*domain.Quota, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	subject := func(quota *domain.Quota) command.Subject { return QuotaSubject(quota.ID) }
	return decideOnce(ctx, r, needs{}, subject, func(ctx context.Context, s *session) (*domain.Quota, error) {
		existing, quota := s.Quota(in.ProjectID), in.Quota(uuid.Must(uuid.NewV7()))
		if existing != nil {
			quota.ID = existing.ID
		}
		if err := rule.Expect(expectedVersion, existing.VersionWith(s.Contest.Terms[quota.ID]), "quota"); err != nil {
			return nil, err
		}
		s.SetQuota(in.ProjectID, quota)
		s.SetTerms(quota.ID, in.Terms())
		s.tx.Record(subject(quota), command.Change{Detail: quota.Describe() + in.Terms().Describe()}.Of(nil, quota.ProjectID))
		if err := store.Save(ctx, s.tx, existing, quota); err != nil {
			return nil, err
		}
		return quota, s.denyLarger(ctx, store.IfSet(store.Eq, "ProjectId", in.ProjectID), quota.Ceiling(),
			"a quota's limit for one attempt became smaller than it")
	})
}

// DeleteQuota removes a quota and returns it. Its history stays, as the record of who removed it.
func (r *Repo) DeleteQuota(ctx context.Context, id string) (*domain.Quota, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return decide(ctx, r, needs{}, func(ctx context.Context, s *session) (*domain.Quota, error) {
		quota, err := store.Get[domain.Quota](ctx, s.tx, key)
		if quota == nil {
			return nil, cmp.Or(err, rule.Missing("id", "quota", key))
		}
		s.SetQuota(quota.ProjectID, nil)
		s.SetTerms(quota.ID, domain.QuotaTerms{})
		s.tx.Record(QuotaSubject(quota.ID), command.Change{Detail: "it had allowed " + quota.Describe()}.Of(nil, quota.ProjectID))
		return quota, store.Delete(ctx, s.tx, quota)
	})
}
