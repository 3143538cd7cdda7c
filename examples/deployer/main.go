// Command deployer carries out one product's rollouts. For each instance that rungraph wants changed
// it runs COMMAND INSTANCE RELEASE, and reports the instance healthy if that exits with 0.
//
//	RUNGRAPH_TOKEN=… deployer http://127.0.0.1:4000/graphql PRODUCT COMMAND
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"time"
)

const workQuery = `query Work($product: String!) {
  rollouts(filter: {productId: $product, states: [RUNNING, ROLLING_BACK]}) {
    nodes {
      id
      target { releaseId assetReleaseId }
      previousTarget { releaseId assetReleaseId }
      waves { state instances { instanceId status } }
    }
  }
}`

const reportMutation = `mutation Report($id: ID!, $input: InstanceReportInput!) {
  report: rolloutInstanceReport(id: $id, input: $input) { rollout { state } userErrors { message } }
}`

type target struct{ ReleaseID, AssetReleaseID string }

type rollout struct {
	ID                     string
	Target, PreviousTarget target
	Waves                  []struct {
		State     string
		Instances []struct{ InstanceID, Status string }
	}
}

type deployer struct{ url, token, product, command string }

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: deployer URL PRODUCT COMMAND")
	}
	deployer{os.Args[1], os.Getenv("RUNGRAPH_TOKEN"), os.Args[2], os.Args[3]}.run(context.Background(), 2*time.Second)
}

// run keeps no state: whatever fails or is cut short is still to do at the next look.
func (d deployer) run(ctx context.Context, pause time.Duration) {
	for ; ctx.Err() == nil; time.Sleep(pause) {
		var work struct{ Rollouts struct{ Nodes []rollout } }
		err := d.post(ctx, workQuery, map[string]any{"product": d.product}, &work)
		for _, r := range work.Rollouts.Nodes {
			err = d.carryOut(ctx, r)
		}
		if err != nil {
			log.Print(err)
		}
	}
}

func (d deployer) carryOut(ctx context.Context, r rollout) error {
	for _, wave := range r.Waves {
		for _, instance := range wave.Instances {
			var err error
			switch {
			case wave.State == "DEPLOYING" && instance.Status == "PENDING":
				err = d.change(ctx, r.ID, instance.InstanceID, r.Target, false)
			case wave.State == "ROLLING_BACK" && instance.Status != "REVERTED":
				err = d.change(ctx, r.ID, instance.InstanceID, r.PreviousTarget, true)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// change gives one instance a release. Its error also says that the rollout has stopped.
func (d deployer) change(ctx context.Context, id, instance string, to target, reverted bool) error {
	script := exec.CommandContext(ctx, d.command, instance, cmp.Or(to.ReleaseID, to.AssetReleaseID))
	script.Stdout, script.Stderr = os.Stdout, os.Stderr
	failure := script.Run()
	input := map[string]any{"instanceId": instance, "healthy": failure == nil, "reverted": reverted}
	if failure != nil {
		input["reason"] = failure.Error()
	}
	var answer struct {
		Report struct {
			Rollout    struct{ State string }
			UserErrors []struct{ Message string }
		}
	}
	switch err := d.post(ctx, reportMutation, map[string]any{"id": id, "input": input}, &answer); {
	case err != nil:
		return err
	case len(answer.Report.UserErrors) > 0:
		return fmt.Errorf("the report on %s was refused: %s", instance, answer.Report.UserErrors[0].Message)
	case answer.Report.Rollout.State != "RUNNING" && answer.Report.Rollout.State != "ROLLING_BACK":
		return fmt.Errorf("rollout %s is now %s", id, answer.Report.Rollout.State)
	}
	return nil
}

func (d deployer) post(ctx context.Context, query string, variables map[string]any, data any) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	body, err := json.Marshal(map[string]any{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+d.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: data}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return fmt.Errorf("%s: %w", response.Status, err)
	}
	if len(answer.Errors) > 0 {
		return fmt.Errorf("%s: %s", response.Status, answer.Errors[0].Message)
	}
	return nil
}
