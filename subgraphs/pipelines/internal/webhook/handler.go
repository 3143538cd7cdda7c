// Package webhook receives the providers' deliveries over HTTP.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"io"
	"log/slog"
	"net/http"

	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/memory"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/provider"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

// Route is the handler's pattern.
const Route = "POST /webhooks/{id}"

// Handler answers Route.
type Handler struct {
	repo     repo.Repo
	log      *slog.Logger
	limits   limits.Limits
	requests metric.Int64Counter
	refused  refused
}

// New returns the handler of Route.
func New(env service.Env) (*Handler, error) {
	requests, err := otel.Meter("rungraph/pipelines").Int64Counter("rungraph.webhook.requests",
		metric.WithDescription("Webhook requests, by the delivery's outcome or the code of the refusal."))
	return &Handler{repo.Repo{DB: env.DB, Secret: env.Secret}, env.Log, env.Limits, requests, refused{counts: map[refusedAt]int{}}}, err
}

// answer is the body of every response. Providers show it beside the delivery.
type answer struct {
	Delivery string                `json:"delivery,omitzero"`
	Outcome  domain.WebhookOutcome `json:"outcome,omitzero"`
	Detail   string                `json:"detail,omitzero"`
	Errors   gqlerror.List         `json:"errors,omitzero"`
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, int64(h.limits.WebhookBodyBytes))
	status, body, result := http.StatusOK, answer{}, any(nil)
	ctx, cancel := context.WithTimeout(r.Context(), h.limits.Time)
	defer cancel()
	ctx, account := memory.Process().Open(ctx)
	defer account.Close()
	delivery, err := h.receive(r.WithContext(ctx))
	if err == nil && delivery.Outcome == domain.Rejected {
		err = wire.Refuse(http.StatusBadRequest, wire.CodeBadRequest, "%s", domain.Value(delivery.Detail))
	}
	if err != nil {
		refusal := h.refusal(r.Context(), err)
		status, body.Errors, result = refusal.Status, refusal.Errors, refusal.Errors[0].Extensions["code"]
	} else {
		body.Detail = domain.Value(delivery.Detail)
	}
	if delivery != nil {
		body.Delivery, body.Outcome, result = delivery.ID.String(), delivery.Outcome, delivery.Outcome
	}
	h.requests.Add(r.Context(), 1, metric.WithAttributes(attribute.String("result", fmt.Sprint(result))))
	if _, _, azure := r.BasicAuth(); azure && r.Header.Get("X-GitHub-Event") == "" {
		status = forAzure(status, delivery != nil)
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="webhook"`)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(graph.EncodeJSON(body))+"\n") // a sender that has gone will send again
}

// forAzure returns a status that loses no other event. Azure DevOps sends again after 408, 502, 503 and 504. After any
// other failure it puts the subscription on probation, and drops its events meanwhile.
func forAzure(status int, stored bool) int {
	switch {
	case stored, status == http.StatusRequestEntityTooLarge:
		return http.StatusOK
	case status == http.StatusBadRequest, status == http.StatusInternalServerError:
		return http.StatusServiceUnavailable
	}
	return status
}

// errNotAuthentic is also the answer for an endpoint that does not exist, so that nobody learns which do.
var errNotAuthentic = wire.Refuse(http.StatusUnauthorized, wire.CodeUnauthenticated,
	"there is no such endpoint, or the request does not prove its secret: GitHub sends X-Hub-Signature-256, and Azure DevOps the secret as the password of basic authentication")

func (h *Handler) receive(r *http.Request) (*domain.WebhookDelivery, error) {
	if h.repo.DB.Attached() {
		return nil, wire.Refuse(http.StatusForbidden, wire.CodeReadOnly, "%s, so it takes no webhooks", store.ErrReadOnly)
	}
	if r.ContentLength > int64(h.limits.WebhookBodyBytes) {
		return nil, h.tooLarge()
	}
	var endpoint *domain.WebhookEndpoint
	if id, ok := rule.ParseGUID(r.PathValue("id")); ok {
		var err error
		if endpoint, err = h.repo.FindEndpoint(r.Context(), id); err != nil {
			return nil, err
		}
	}
	// The body is read either way, so that the answers are alike, but kept only for an endpoint.
	var body bytes.Buffer
	into, source, account := io.Discard, io.Reader(r.Body), memory.Of(r.Context())
	switch {
	case endpoint == nil:
	case r.ContentLength < 0:
		into, source = &body, account.Reader(r.Context(), source, memoryPerByte)
	default:
		if problem := account.Reserve(r.Context(), int(r.ContentLength)*memoryPerByte); problem != nil {
			return nil, outOfMemory(problem)
		}
		into = &body
		body.Grow(int(r.ContentLength) + bytes.MinRead)
	}
	if _, err := io.Copy(into, source); err != nil {
		if problem, ok := errors.AsType[*gqlerror.Error](err); ok {
			return nil, outOfMemory(problem)
		}
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return nil, h.tooLarge()
		}
		return nil, wire.Refuse(http.StatusBadRequest, wire.CodeBadRequest, "the request's body was cut off")
	}
	now := h.repo.DB.Now()
	_, password, _ := r.BasicAuth()
	var readable *domain.WebhookEndpoint
	var lost error
	if endpoint != nil {
		readable, lost = h.repo.Unsealed(endpoint)
	}
	if endpoint == nil || !readable.Accepts(domain.Credentials{Signature: r.Header.Get("X-Hub-Signature-256"), Body: body.Bytes(), Password: password}, now) {
		if errors.Is(lost, auth.ErrKeyLost) {
			return nil, &wire.Refusal{Status: http.StatusServiceUnavailable, Errors: gqlerror.List{gqlerror.Errorf("the endpoint's secret cannot be read: %v", lost)}}
		} else if lost != nil {
			return nil, lost
		}
		h.refuse(endpoint)
		return nil, errNotAuthentic
	}
	// Providers wait only seconds, and GitHub does not try again, so the work outlasts the request.
	ctx, stop := context.WithTimeout(context.WithoutCancel(r.Context()), h.limits.Time)
	defer stop()
	delivery, err := h.repo.Deliver(ctx, endpoint, provider.Message{
		System: endpoint.System, Event: r.Header.Get("X-GitHub-Event"), ExternalID: r.Header.Get("X-GitHub-Delivery"),
		Payload: provider.Unwrap(body.Bytes()), ReceivedAt: now,
	})
	if err != nil {
		return nil, err
	}
	return delivery, nil
}

// memoryPerByte is what reading, packing and storing a payload takes at most.
const memoryPerByte = 7

func outOfMemory(problem *gqlerror.Error) error {
	return &wire.Refusal{Status: http.StatusServiceUnavailable, Errors: gqlerror.List{problem}}
}

func (h *Handler) tooLarge() error {
	return &wire.Refusal{Status: http.StatusRequestEntityTooLarge, Errors: gqlerror.List{
		limits.Exceeded("the webhook's body, in bytes,", "webhook_body_bytes", h.limits.WebhookBodyBytes),
	}}
}

// refusal shows no more of an error than a client may see.
func (h *Handler) refusal(ctx context.Context, err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return refusal
	}
	h.log.ErrorContext(ctx, "a webhook delivery was not stored", "error", err)
	if outage, ok := errors.AsType[*graph.Error](err); ok {
		return wire.Refuse(http.StatusServiceUnavailable, outage.Code, "%s", outage.Message)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the delivery was not stored in time; send it again")
	}
	return wire.Refuse(http.StatusInternalServerError, wire.CodeInternal, "the delivery was not stored; send it again")
}
