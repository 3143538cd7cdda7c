package webhook

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// refused gathers the requests with a wrong secret. Anyone can send those, so they cost no write of their own.
type refused struct {
	mu     sync.Mutex
	counts map[refusedAt]int
}

type refusedAt struct {
	tenant   string
	endpoint uuid.UUID
}

func (r *refused) add(at refusedAt, count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counts[at] += count; r.counts[at] == 0 {
		delete(r.counts, at)
	}
}

func (h *Handler) refuse(endpoint *domain.WebhookEndpoint) {
	if endpoint != nil && endpoint.DeletedAt == nil {
		h.refused.add(refusedAt{endpoint.TenantID, endpoint.ID}, 1)
	}
}

// Counting is the job that stores the counts on their endpoints.
func (h *Handler) Counting() job.Job {
	return job.Job{Name: "counting refused webhooks", Every: 250 * time.Millisecond, Due: func(context.Context) (tasks []job.Task, _ error) {
		h.refused.mu.Lock()
		defer h.refused.mu.Unlock()
		for at := range h.refused.counts {
			tasks = append(tasks, job.Task{Tenant: at.tenant, Key: at.endpoint.String(), Do: func(ctx context.Context) error {
				h.refused.mu.Lock()
				count := h.refused.counts[at]
				h.refused.mu.Unlock()
				err := h.repo.CountRefused(ctx, at.tenant, at.endpoint, count)
				if err == nil {
					h.refused.add(at, -count)
				}
				return err
			}})
		}
		return tasks, nil
	}}
}
