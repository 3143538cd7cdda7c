package follow

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
)

// asker finds out what a tenant's events are about.
type asker struct {
	ctx    context.Context
	peers  *peers.Client
	tenant string
}

type link struct{ ID string }

// subject is what most objects have.
type subject struct {
	ID           uuid.UUID
	Project, Run link
}

func (s subject) base() subject { return s }

// describe asks for each event's object, and has it tell of itself. An event whose object is gone keeps no title.
func describe[T interface{ base() subject }](a asker, field, fields, page string, events []*domain.Event, tell func(i int, e *domain.Event, object *T)) error {
	var ids []string
	for _, e := range events {
		ids = append(ids, e.SubjectID.String())
	}
	found, err := peers.Each[T](a.ctx, a.peers, a.tenant, field, "id "+fields, ids)
	byID := map[uuid.UUID]*T{}
	for _, object := range found {
		byID[(*object).base().ID] = object
	}
	for i, e := range events {
		if object := byID[e.SubjectID]; object != nil {
			of := (*object).base()
			e.Path, e.ProjectID, e.RunID = page+e.SubjectID.String(), of.Project.ID, of.Run.ID
			tell(i, e, object)
			e.Tell("Project", e.ProjectID)
		}
	}
	return err
}

func (a asker) calls(events []*domain.Event, _ []*feed.Entry) error {
	type call struct {
		subject
		ToolID, RequestedBy, FailureClass string
		PolicyDecision                    struct{ Explanation string }
	}
	const fields = "toolId requestedBy failureClass policyDecision { explanation } project { id } run { id }"
	return describe(a, "invocation", fields, "/tools/calls/", events, func(_ int, e *domain.Event, c *call) {
		if e.Topic == domain.CallAwaitingApproval {
			e.Title = "A call to " + c.ToolID + " waits for approval"
			e.Tell("Why", c.PolicyDecision.Explanation)
		} else {
			e.Title = "A call to " + c.ToolID + " may or may not have taken effect"
			e.Tell("Why", "its outcome was not seen ("+cmp.Or(c.FailureClass, "no reason was given")+"), so an operator must reconcile it")
		}
		e.Tell("Requested by", c.RequestedBy)
	})
}

func (a asker) definitions(events []*domain.Event, _ []*feed.Entry) error {
	type definition struct {
		subject
		ToolID, SeenBy string
	}
	return describe(a, "mcpDefinition", "toolId seenBy", "", events, func(_ int, e *domain.Event, d *definition) {
		e.Title, e.Path = "The tool "+d.ToolID+" is held", "/tools/held"
		e.Tell("Why", "its definition is new or has changed, and an admin must accept it")
		e.Tell("Seen by", d.SeenBy)
	})
}

func (a asker) rollouts(events []*domain.Event, entries []*feed.Entry) error {
	type rollout struct {
		subject
		ProductID, RequestedBy, Trouble string
		Target                          struct{ AssetReleaseID, ReleaseID string }
		Halt                            *struct{ Message, GuardName string }
		Guards                          []struct {
			Name          string
			LatestReading struct{ Value *float64 }
		}
	}
	const fields = "productId requestedBy trouble target { assetReleaseId releaseId } halt { message guardName } guards { name latestReading { value } } run: sourceRun { id }"
	return describe(a, "rollout", fields, "/rollouts/", events, func(i int, e *domain.Event, r *rollout) {
		state := *cmp.Or(entries[i].ToState, &entries[i].Action)
		if entries[i].Action == "rolloutRollBack" && state == "ROLLING_BACK" { // which a person chose
			return
		}
		outcome := map[string]string{
			"AWAITING_APPROVAL": "waits for approval", "HALTED": "has halted", "ROLLING_BACK": "is rolling back", "COMPLETED": "has completed",
			"failWhilePaused": "has failed while paused", "failToRevert": "could not be reverted",
		}
		e.Title = fmt.Sprintf("The rollout of %s %s %s", r.ProductID, cmp.Or(r.Target.AssetReleaseID, r.Target.ReleaseID), cmp.Or(outcome[state], "was "+rule.Words(state)))
		if e.ProductID = r.ProductID; state == "failToRevert" {
			e.Tell("Why", r.Trouble)
		} else if r.Halt != nil && e.Topic != domain.RolloutAwaitingApproval {
			e.Tell("Why", r.Halt.Message)
			for _, guard := range r.Guards {
				if guard.Name == r.Halt.GuardName && guard.LatestReading.Value != nil {
					e.Tell("Guard", fmt.Sprintf("%s, whose latest reading is %g", guard.Name, *guard.LatestReading.Value))
				}
			}
		}
		e.Tell("Changes", a.changes(r.ID))
		e.Tell("Planned by", r.RequestedBy)
	})
}

// changes names the first few that a rollout carries. A halt is told even if the pipelines service cannot add their titles.
func (a asker) changes(rollout uuid.UUID) string {
	const shown = 5
	var answer struct {
		Rollout struct {
			Changes []struct {
				Commit   string
				Proposal struct{ Title string }
			}
		}
	}
	for _, more := range []string{"proposal { title }", ""} {
		if a.peers.AskAsService(a.ctx, a.tenant, `query Changes($id: ID!) { rollout(id: $id) { changes { commit `+more+` } } }`, peers.Variables{"id": rollout}, &answer) == nil {
			break
		}
	}
	var names []string
	changes := answer.Rollout.Changes
	for _, change := range changes[:min(len(changes), shown)] {
		names = append(names, strings.TrimSpace(fmt.Sprintf("%.7s %s", change.Commit, rule.Shorten(change.Proposal.Title, 80))))
	}
	if len(changes) > shown {
		names = append(names, fmt.Sprint("and ", len(changes)-shown, " more"))
	}
	return strings.Join(names, "; ")
}

func (a asker) proposals(events []*domain.Event, _ []*feed.Entry) error {
	type proposal struct {
		subject
		Title, Repository, Branch, PullRequestRef, ChecksAtMerge string
		MergeFlagged                                             bool
	}
	const fields = "title repository branch pullRequestRef checksAtMerge mergeFlagged project { id } run { id }"
	return describe(a, "proposal", fields, "/changes/proposals/", events, func(_ int, e *domain.Event, p *proposal) {
		if p.MergeFlagged {
			e.Title = cmp.Or(p.PullRequestRef, p.Repository+" "+p.Branch) + " was merged without passing checks"
			e.Tell("Why", "its checks were "+rule.Words(p.ChecksAtMerge))
			e.Tell("Title", p.Title)
		}
	})
}

func (a asker) runs(events []*domain.Event, entries []*feed.Entry) error {
	type run struct {
		subject
		Title, EndReason string
	}
	return describe(a, "run", "title endReason project { id }", "/runs/", events, func(i int, e *domain.Event, r *run) {
		e.RunID = r.ID.String()
		e.Title = "The run " + cmp.Or(r.Title, e.RunID[28:]) + " was stopped"
		e.Tell("Why", r.EndReason)
		e.Tell("Stopped by", entries[i].Actor)
	})
}

// waits returns when each lease that still waits will have done so for long, as the capacity service has it.
func (a asker) waits(events []*domain.Event) (waits []*domain.Wait, _ error) {
	type lease struct {
		subject
		Wait *struct{ LongAt time.Time }
	}
	err := describe(a, "lease", "wait { longAt }", "", events, func(_ int, _ *domain.Event, l *lease) {
		if l.Wait != nil {
			waits = append(waits, &domain.Wait{LeaseID: l.ID, DueAt: l.Wait.LongAt})
		}
	})
	return waits, err
}

func (a asker) leases(events []*domain.Event) error {
	type lease struct {
		subject
		State, HolderID, PoolID string
		Wait                    struct{ Blockers []struct{ Message string } }
	}
	const fields = "state holderId poolId wait { blockers { message } } project { id } run { id }"
	return describe(a, "lease", fields, "/capacity/leases/", events, func(_ int, e *domain.Event, l *lease) {
		if l.State == "PENDING" {
			e.Title = l.HolderID + " still waits for a lease in " + l.PoolID
			var why []string
			for _, blocker := range l.Wait.Blockers {
				why = append(why, blocker.Message)
			}
			e.Tell("Why", strings.Join(why, "; "))
		}
	})
}
