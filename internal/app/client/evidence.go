package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/app/terminal"
	"github.com/rungraph/rungraph/internal/kernel/attest"
	"github.com/rungraph/rungraph/internal/kernel/textfile"
)

func evidenceCommand() *cobra.Command {
	var key string
	verify := define(&cobra.Command{Use: "verify FILE --key PEM", Short: "Check evidence with no server, and print it for a person"}, 1, 1,
		func(_ context.Context, c *call) error { return c.verify(c.args[0], key) })
	verify.Flags().StringVar(&key, "key", "", "the `FILE` of public keys that evidence keys printed")
	verify.Flags().Lookup("url").Hidden = true
	command := &cobra.Command{Use: "evidence", Short: "Export and verify the signed record of a rollout"}
	command.AddCommand(verify,
		define(&cobra.Command{Use: "export ID", Short: "Print a rollout's evidence"}, 1, 1, exportEvidence),
		define(&cobra.Command{Use: "keys", Short: "Print the tenant's public keys"}, 0, 0, printKeys))
	return command
}

func exportEvidence(ctx context.Context, c *call) error {
	found, err := c.find(ctx, c.args[0], rollouts)
	if err != nil {
		return err
	}
	answer, err := api.Evidence(ctx, c.api, found.id)
	if err != nil {
		return err
	}
	if envelope := answer.Rollout.Evidence.Envelope; envelope != nil {
		return c.out.JSON(envelope)
	}
	return fmt.Errorf("the rollout is %s, and has no evidence; that is signed a moment after a rollout that started has ended", words(answer.Rollout.State))
}

func printKeys(ctx context.Context, c *call) error {
	answer, err := api.EvidenceKeys(ctx, c.api)
	if err == nil && len(answer.EvidenceKeys) == 0 {
		return errors.New("the tenant has no key yet; the first is made with its first evidence")
	}
	for _, key := range answer.EvidenceKeys {
		c.out.Text(key.PublicKeyPem)
	}
	return err
}

// record is what is printed of a statement's predicate.
type record struct {
	Tenant, RolloutID, ProductID, Target, State, RequestedBy, ApprovedBy string
	CompletedAt                                                          time.Time
	Gates                                                                []struct {
		Kind               string
		Passed, Overridden bool
	}
	Overrides []struct{ Gate, By, Reason string }
	Waves     []struct {
		State       string
		InstanceIDs []string
	}
	Lineage struct {
		Problem                         string
		Changes                         []recordedChange
		Commits, CommitsWithoutProposal []string
	}
}

type recordedChange struct {
	Commits  []string
	Proposal struct {
		Repository, Branch, State, Checks string
		AgentRelease                      struct{ ID string }
		Reviews                           []struct{ Reviewer, Verdict string }
		Run                               struct {
			ID       string
			ToolUses []struct{ ToolID, ToolVersion string }
			Writes   struct {
				Nodes []struct {
					ID, ToolID, State string
					Approval          struct{ DecidedBy string }
				}
			}
		}
	}
}

func (c *call) verify(file, keyFile string) error {
	if keyFile == "" {
		return errors.New("--key is required; `rungraph evidence keys` prints the tenant's")
	}
	envelope, err := textfile.Read(file)
	if err != nil {
		return err
	}
	keys, err := textfile.Read(keyFile)
	if err != nil {
		return err
	}
	statement, err := attest.Verify[record](envelope, keys)
	if err != nil {
		return fmt.Errorf("%s does not verify: %w", file, err)
	}
	var root terminal.Tree
	r := statement.Predicate
	t := root.Add("rollout "+r.RolloutID, words(r.State), r.ProductID, r.Target, "tenant "+r.Tenant)
	t.Add("planned by "+r.RequestedBy, with("approved by", r.ApprovedBy), "ended "+r.CompletedAt.Format(time.RFC3339))
	for i, wave := range r.Waves {
		t.Add(fmt.Sprint("wave ", i), words(wave.State), strings.Join(wave.InstanceIDs, ", "))
	}
	for _, gate := range r.Gates {
		t.Add("gate "+words(gate.Kind), verdict(gate.Passed, gate.Overridden))
	}
	for _, override := range r.Overrides {
		t.Add("override of "+words(override.Gate), "by "+override.By, override.Reason)
	}
	if r.Lineage.Problem != "" {
		t.Add("the lineage could not be taken", r.Lineage.Problem)
	}
	for _, commit := range append(r.Lineage.Commits, r.Lineage.CommitsWithoutProposal...) {
		t.Add("commit "+abbreviate(commit), "no proposal")
	}
	for _, change := range r.Lineage.Changes {
		addRecorded(t, change)
	}
	c.out.Line("The signature is good.")
	c.out.Tree(&root)
	return nil
}

func addRecorded(t *terminal.Tree, change recordedChange) {
	p := change.Proposal
	t = t.Add("proposal", words(p.State), p.Repository, p.Branch, with("checks", words(p.Checks)), "by "+p.AgentRelease.ID, "run "+short(p.Run.ID))
	for _, commit := range change.Commits {
		t.Add("commit " + abbreviate(commit))
	}
	for _, review := range p.Reviews {
		t.Add("review by "+review.Reviewer, words(review.Verdict))
	}
	for _, use := range p.Run.ToolUses {
		t.Add("tool " + use.ToolID + " " + use.ToolVersion)
	}
	for _, write := range p.Run.Writes.Nodes {
		t.Add("call "+short(write.ID), words(write.State), write.ToolID, with("decided by", write.Approval.DecidedBy))
	}
}
