package domain

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// ProposalReview is where one reviewer stands.
type ProposalReview struct {
	Reviewer string          `json:"reviewer"`
	Verdict  ProposalVerdict `json:"verdict"`
	Commit   *string         `json:"commit,omitzero"`
	At       *time.Time      `json:"at,omitzero"`
	Outdated bool            `json:"outdated,omitzero"`
}

// reviewsOf returns each reviewer's standing review, and the state that they give an open proposal.
// The facts are in order.
func reviewsOf(facts []*Fact, head string, headSince time.Time) ([]*ProposalReview, ProposalState) {
	standing := standingReviews(facts)
	reviews, state := []*ProposalReview{}, Open
	for _, login := range slices.Sorted(maps.Keys(standing)) {
		review := standing[login]
		outdated := head != "" && review.Commit != head
		if review.Commit == "" {
			outdated = review.Verdict != ReviewRequested && headSince.After(review.At)
		}
		switch {
		case review.Verdict == ReviewObjected:
			state = ChangesRequested
		case review.Verdict == ReviewApproved && !outdated && state == Open:
			state = Approved
		}
		if login != "" {
			reviews = append(reviews, &ProposalReview{review.Reviewer, review.Verdict, Optional(review.Commit), Optional(review.At), outdated})
		}
	}
	return reviews, state
}

// standingReviews is by login in lower case. The empty login is a verdict that another application
// stored without its reviewer; it lasts until a reviewer gives one.
func standingReviews(facts []*Fact) map[string]Review {
	reviews := votesOf(facts)
	var requested []string
	for _, fact := range facts {
		reviews = append(reviews, fact.Reviews...)
		if fact.Requested != nil {
			requested = fact.Requested
		}
	}
	for _, login := range requested {
		reviews = append(reviews, Review{Reviewer: login, Verdict: ReviewRequested})
	}
	verdicts := ProposalVerdict("").Members()
	slices.SortFunc(reviews, func(a, b Review) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Number, b.Number),
			slices.Index(verdicts, string(a.Verdict))-slices.Index(verdicts, string(b.Verdict)),
			cmp.Compare(a.Commit, b.Commit), cmp.Compare(a.Reviewer, b.Reviewer))
	})
	standing := map[string]Review{}
	for _, review := range reviews {
		login := lower(review.Reviewer)
		if review.Verdict.decides() {
			delete(standing, "")
		} else if standing[login].Verdict.decides() {
			continue
		}
		standing[login] = review
	}
	return standing
}

// decides holds for a verdict that replaces the reviewer's last one. A comment does not.
func (v ProposalVerdict) decides() bool {
	return v == ReviewApproved || v == ReviewObjected || v == ReviewDismissed
}

// votesOf turns the standing votes into reviews. A vote is on the commit that was the head when it
// first showed, so a new commit clears an approval even where the provider keeps the vote.
func votesOf(facts []*Fact) []Review {
	var votes map[string]Review
	for _, fact := range facts {
		if fact.Votes == nil {
			continue
		}
		next := make(map[string]Review, len(fact.Votes))
		for login, verdict := range fact.Votes {
			switch {
			case votes[login].Verdict == verdict:
				next[login] = votes[login]
			case verdict == ReviewRequested:
				next[login] = Review{Reviewer: login, Verdict: verdict}
			default:
				next[login] = Review{Reviewer: login, Verdict: verdict, Commit: fact.Head, At: fact.At}
			}
		}
		votes = next
	}
	return slices.Collect(maps.Values(votes))
}
