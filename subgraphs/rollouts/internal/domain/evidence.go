package domain

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/attest"
)

// predicateType names the form of a Record. A later release may add fields to it.
const predicateType = "urn:rungraph:rollout:v1"

// Evidence is a rollout's lineage, and then its signed envelope.
type Evidence struct {
	TenantID     string      `bun:"TenantId"`
	RolloutID    uuid.UUID   `bun:"RolloutId"`
	LineageJSON  *graph.JSON `bun:"LineageJson"`
	EnvelopeJSON *graph.JSON `bun:"EnvelopeJson"`
	SignedAt     *time.Time  `bun:"SignedAt"`
}

// TableName implements store.Row.
func (Evidence) TableName() string { return "RolloutEvidences" }

// RolloutEvidence is Evidence that has been signed.
type RolloutEvidence struct {
	Envelope graph.JSON
	SignedAt time.Time
}

// EvidenceKey is one of a tenant's keys.
type EvidenceKey struct {
	TenantID     string    `bun:"TenantId"`
	ID           string    `bun:"KeyId"`
	PublicKeyPem string    `bun:"PublicKeyPem"`
	Sealed       string    `bun:"SealedKey"`
	CreatedAt    time.Time `bun:"CreatedAt"`
}

// TableName implements store.Row.
func (EvidenceKey) TableName() string { return "RolloutEvidenceKeys" }

// TakenLineage is a lineage with its time. If it could not be taken, Problem says why, and the commits are all that is known.
type TakenLineage struct {
	At      time.Time `json:"takenAt"`
	Problem string    `json:"problem,omitzero"`
	Commits []string  `json:"commits,omitzero"`
	*Lineage
}

// Record is the predicate of a rollout's evidence.
type Record struct {
	Tenant      string          `json:"tenant"`
	ID          uuid.UUID       `json:"rolloutId"`
	ProductID   string          `json:"productId"`
	Kind        RolloutKind     `json:"kind"`
	Target      string          `json:"target"`
	SourceRunID *uuid.UUID      `json:"sourceRunId,omitzero"`
	Guards      json.RawMessage `json:"guards"`
	State       RolloutState    `json:"state"`
	RequestedBy string          `json:"requestedBy"`
	PlannedAt   *time.Time      `json:"plannedAt"`
	ApprovedBy  *string         `json:"approvedBy"`
	ApprovedAt  *time.Time      `json:"approvedAt"`
	StartedAt   *time.Time      `json:"startedAt"`
	CompletedAt *time.Time      `json:"completedAt"`
	Halt        *RolloutHalt    `json:"halt,omitzero"`
	Gates       []*RolloutGate  `json:"gates"`
	Overrides   []Override      `json:"overrides"`
	Waves       []waveRecord    `json:"waves"`
	Lineage     json.RawMessage `json:"lineage"`
}

type waveRecord struct {
	InstanceIDs []string   `json:"instanceIds"`
	BakeSeconds int        `json:"bakeSeconds"`
	State       WaveState  `json:"state"`
	StartedAt   *time.Time `json:"startedAt"`
	CompletedAt *time.Time `json:"completedAt"`
}

// Statement returns what is signed of a finished rollout. Its subject is the target's id, of which rungraph knows no more.
func (s *Standing) Statement(dossier *Dossier, lineage graph.JSON) attest.Statement[Record] {
	r := s.Rollout
	target := *cmp.Or(r.TargetAssetReleaseID, new(""))
	if r.TargetReleaseID != nil {
		target = r.TargetReleaseID.String()
	}
	record := Record{
		r.TenantID, r.ID, r.ProductID, r.Kind, target, r.SourceRunID, json.RawMessage(r.GuardsJSON), r.State, r.RequestedBy, s.Status.PlannedAt,
		s.Status.ApprovedBy, s.Status.ApprovedAt, r.StartedAt, r.CompletedAt, s.Status.Halt(), dossier.Gates(), dossier.Overrides(), nil, json.RawMessage(lineage),
	}
	for _, wave := range s.Waves {
		record.Waves = append(record.Waves, waveRecord{wave.InstanceIds(), s.BakeSeconds(wave), wave.State, wave.StartedAt, wave.CompletedAt})
	}
	return attest.Statement[Record]{
		Subject:       []attest.Subject{{Name: r.ProductID, Digest: map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(target)))}}},
		PredicateType: predicateType, Predicate: record,
	}
}
