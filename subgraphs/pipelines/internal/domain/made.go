package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Maker is the kind of delivery that made a proposal, for an agent that calls no API.
type Maker string

// The makers.
const (
	// MadeByPush is a push whose head has a Run-Id trailer.
	MadeByPush Maker = "push"
	// MadeByPull is a pull request by one of an endpoint's agents. Its run has an id of our making.
	MadeByPull Maker = "pull"
)

// run returns the run that a push's head names, or nil.
func (f *Fact) run() *uuid.UUID {
	id, ok := rule.ParseGUID(Value(f.Trailers().RunID))
	if !ok || f.Pull != nil || f.For != uuid.Nil {
		return nil
	}
	return &id
}

// IsAgent reports whether a login is one of the endpoint's agents. GitHub ends an app's with "[bot]", which people leave out.
func (e *WebhookEndpoint) IsAgent(login string) bool {
	return slices.ContainsFunc(e.AgentLogins(), func(agent string) bool {
		return lower(agent) == lower(login) || lower(agent) == strings.TrimSuffix(lower(login), "[bot]")
	})
}

// Propose returns the proposal that a fact makes if no other claims it, or nil. trunk is the repository's default branch, if known.
func (e *WebhookEndpoint) Propose(id uuid.UUID, f *Fact, trunk string) (*ChangeProposal, *ProposalDetail) {
	p := &ChangeProposal{
		ID: id, ProjectID: e.ProjectID, System: e.System, Repository: f.Branch.Repository.Path, Branch: f.Branch.Name, State: Open,
		AgentReleaseID: "unknown", ChangeSetRef: cmp.Or(f.Head, "unknown"), UpdatedAt: f.At.Truncate(time.Microsecond),
	}
	maker := MadeByPush
	switch run := f.run(); {
	case p.Repository == "":
		return nil, nil
	case f.Pull != nil && e.IsAgent(f.Pull.Author):
		maker, p.RunID = MadeByPull, uuid.NewSHA1(uuid.NameSpaceURL, []byte(e.TenantID+" "+f.PullKey()))
		p.AgentReleaseID, p.PullRequestRef, p.UpdatedAt = f.Pull.Author, &f.Pull.Ref, f.Pull.OpenedAt
		p.AttemptID, p.ChangeSetRef = p.RunID, f.Pull.Ref
	case run != nil && f.Branch.Name != trunk && QueuedPull(f.Branch.Name) == 0:
		p.nameAfter(f)
	default:
		return nil, nil
	}
	detail := NewDetail(p)
	detail.MadeBy = &maker
	return p, detail
}

func (p *ChangeProposal) nameAfter(push *Fact) {
	trailers := push.Trailers()
	p.RunID = *push.run()
	p.AttemptID, p.AgentReleaseID = p.RunID, cmp.Or(Value(trailers.AgentRelease), p.AgentReleaseID)
	p.ChangeSetRef = cmp.Or(Value(trailers.ChangeSetHash), p.ChangeSetRef)
}

// FollowTrailers gives a proposal that a pull request made the run that its first push names, if one does.
func (p *ChangeProposal) FollowTrailers(detail *ProposalDetail, facts []*Fact) {
	if Value(detail.MadeBy) != MadeByPull {
		return
	}
	for _, f := range inOrder(facts) {
		if f.run() != nil {
			p.nameAfter(f)
			return
		}
	}
}

// Claims reports whether a new proposal is the agent's own word for one that a delivery has made on its branch.
func (p *ChangeProposal) Claims(made *ChangeProposal, detail *ProposalDetail) bool {
	return detail.MadeBy != nil && made.RunID == p.RunID
}
