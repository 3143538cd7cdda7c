package domain

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// WebhookDelivery is an authentic request to an endpoint.
type WebhookDelivery struct {
	TenantID   string    `bun:"TenantId"`
	ID         uuid.UUID `bun:"DeliveryId"`
	EndpointID uuid.UUID `bun:"EndpointId"`
	// Digest is the same when the provider sends the delivery again.
	Digest     string         `bun:"Digest"`
	ExternalID *string        `bun:"ExternalId"`
	Event      string         `bun:"Event"`
	Action     *string        `bun:"Action"`
	Outcome    WebhookOutcome `bun:"Outcome"`
	Detail     *string        `bun:"Detail"`
	// FactID is the fact whose proposal, or lack of one, is the delivery's.
	FactID        *string    `bun:"FactId"`
	ProposalID    *uuid.UUID `bun:"ProposalId"`
	PipelineRunID *uuid.UUID `bun:"PipelineRunId"`
	TimesReceived int        `bun:"TimesReceived"`
	ReceivedAt    time.Time  `bun:"ReceivedAt"`
}

// TableName implements store.Row.
func (WebhookDelivery) TableName() string { return "WebhookDeliveries" }

// Options returns the delivery's mutations.
func (d *WebhookDelivery) Options() []rule.Option {
	return []rule.Option{{Mutation: "webhookDeliveryReplay"}}
}

// OutcomeFor returns the outcome of a delivery whose fact has that proposal.
func OutcomeFor(proposal *uuid.UUID) WebhookOutcome {
	if proposal == nil {
		return Waiting
	}
	return Applied
}

// Reading is what a delivery's payload says, in no provider's terms.
type Reading struct {
	ExternalID, Event, Action string
	Facts                     []*Fact
	Run                       *RunReport
	// Repositories are all that it names, and Trunk is the default branch, if it tells that.
	Repositories []Repository
	Trunk        string
	// Ignored says why there is nothing to apply, and Malformed what is wrong with the payload.
	Ignored   string
	Malformed error
}

// Describe returns a copy of the delivery with what the reading says of it.
func (r *Reading) Describe(d WebhookDelivery) *WebhookDelivery {
	const actionLength = 64
	d.ExternalID, d.Event, d.Action = Optional(Fit(r.ExternalID, LabelLength)), Fit(r.Event, LabelLength), Optional(Fit(r.Action, actionLength))
	var detail string
	switch {
	case r.Malformed != nil:
		d.Outcome, detail = Rejected, r.Malformed.Error()
	case r.Run != nil:
		d.Outcome, detail = Applied, "pipeline run "+r.Run.Ref
	case len(r.Facts) > 0:
		d.Outcome, detail = Waiting, r.Facts[0].Topic()
	default:
		d.Outcome, detail = Ignored, r.Ignored
	}
	d.Detail = Optional(Prose(detail, detailLength))
	return &d
}

// Name returns the event as a history entry names it.
func (r *Reading) Name() string {
	const historyActionLength = 64
	return Prose(strings.TrimSuffix(r.Event+"."+r.Action, "."), historyActionLength)
}

// WebhookPayload is what a provider sent, byte for byte.
type WebhookPayload struct {
	TenantID   string    `bun:"TenantId"`
	DeliveryID uuid.UUID `bun:"DeliveryId"`
	// Size is in bytes, before packing.
	Size   int    `bun:"Size"`
	Packed string `bun:"Packed"`
}

// TableName implements store.Row.
func (WebhookPayload) TableName() string { return "WebhookPayloads" }

// packers are reused, since each holds about a megabyte of tables.
var packers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Pack returns a payload as a row that any database stores.
func Pack(delivery uuid.UUID, payload []byte) *WebhookPayload {
	var packed bytes.Buffer
	packer := packers.Get().(*gzip.Writer)
	defer packers.Put(packer)
	packer.Reset(&packed)
	_, _ = packer.Write(payload) // writes to memory never fail
	_ = packer.Close()
	return &WebhookPayload{DeliveryID: delivery, Size: len(payload), Packed: base64.StdEncoding.EncodeToString(packed.Bytes())}
}

// Unpack is the reverse of Pack.
func (p *WebhookPayload) Unpack() ([]byte, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(p.Packed)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// WebhookDeliveryFilter says which deliveries to list.
type WebhookDeliveryFilter struct {
	Outcomes   []WebhookOutcome
	ExternalID *string
	During     *rule.TimeRange
}
