package pipelines_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/pipelines"
)

// scenario is reports that must end in one state, whatever order they come in.
type scenario struct {
	name string
	// proposals are created in this order, among the messages. They have the names "0", "1"…
	proposals []vars
	messages  []message
	// made is set if no command creates a proposal: the messages do.
	made bool
	// commands are on the first proposal, so they come at any point after it is created.
	commands []func(c client, id string) *gqltest.Response
	// want is by path: p is the proposals in order, and r the pipeline runs, newest first.
	want map[string]string
}

// play sends each of a scenario's reports at least once, in a random order, and returns where they end.
// With more than one replica, they all go at once.
func (s scenario) play(t *testing.T, tenant string, dice *rand.Rand, replicas ...*subgraphtest.Subgraph) *gqltest.Response {
	c := replicas[0].Admin(tenant).In(t)
	system := "GITHUB"
	if s.messages[0].event == "" {
		system = "AZURE_DEVOPS"
	}
	sender := newHook(t, replicas[0], c, system)
	if s.made {
		c.Do(`mutation($id: ID!) { webhookEndpointAgentLoginsSet(id: $id, agentLogins: ["Hosted-Agent"]) { `+userErrors+` } }`, vars{"id": sender.id}).OK()
	}
	var steps []func()
	for i, m := range s.messages {
		for nth := range 1 + dice.IntN(2) {
			from := sender
			from.g = replicas[(i+nth)%len(replicas)]
			steps = append(steps, func() {
				r := from.request(m)
				r.Header.Set("X-GitHub-Delivery", fmt.Sprint(i, nth*i%2)) // some repeats are new deliveries
				if a := from.serve(r); a.status != 200 {
					t.Errorf("%d %s", a.status, a.body)
				}
			})
		}
	}
	dice.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })

	// The commands need the proposals, so these steps keep their order among themselves.
	var own []func()
	var ids []string
	for i := range max(1, len(s.proposals)) {
		if s.made {
			break
		}
		input := vars{"changeSetRef": fmt.Sprint(i)}
		if s.proposals != nil {
			input = with(input, s.proposals[i])
		}
		own = append(own, func() { ids = append(ids, propose(c, input)) })
	}
	for _, i := range dice.Perm(len(s.commands)) {
		own = append(own, func() { s.commands[i](c, ids[0]).OK() })
	}
	var sending sync.WaitGroup
	for len(steps)+len(own) > 0 {
		switch {
		case dice.IntN(len(steps)+len(own)) < len(own):
			own[0]()
			own = own[1:]
			continue
		case len(replicas) > 1:
			sending.Go(steps[0])
		default:
			steps[0]()
		}
		steps = steps[1:]
	}
	sending.Wait()

	end := c.Do(`{ p: proposals { nodes { `+proposalFields+` } } r: pipelineRuns { nodes { `+runFields+` } } }`, nil).OK()
	ends := end.Get("p.nodes").([]any)
	slices.SortFunc(ends, func(a, b any) int {
		return strings.Compare(a.(vars)["changeSetRef"].(string), b.(vars)["changeSetRef"].(string))
	})
	// Runs that start at one moment are listed by their ids, which are random.
	runs := end.Get("r.nodes").([]any)
	for _, run := range runs { // a reference keeps the name that its repository had in the first delivery
		run.(vars)["externalRunRef"] = strings.Replace(run.(vars)["externalRunRef"].(string), "acme/shop/", "acme/web/", 1)
	}
	slices.SortFunc(runs, func(a, b any) int {
		key := func(run any) string { return fmt.Sprint(run.(vars)["startedAt"], run.(vars)["externalRunRef"]) }
		return strings.Compare(key(b), key(a))
	})
	end.Data = vars{"p": ends, "r": runs}
	return end
}

func TestAnyOrderEndsInTheSameState(t *testing.T) {
	rounds := 9
	if os.Getenv("RUNGRAPH_SOAK") != "" {
		rounds = 300
	}
	g, _ := start(t)
	replica := subgraphtest.Start(t, pipelines.New(), subgraphtest.Options{URL: g.URL, Clock: g.Clock})
	for n, s := range slices.Concat(scenarios, checkScenarios, renameScenarios) {
		t.Run(s.name, func(t *testing.T) {
			var first any
			for round := range rounds {
				replicas := []*subgraphtest.Subgraph{g}
				if round%3 == 2 {
					replicas = append(replicas, replica)
				}
				end := s.play(t, fmt.Sprint("t", n, "-", round), rand.New(rand.NewPCG(uint64(n), uint64(round))), replicas...)
				if round == 0 {
					first = end.Data
					for path, want := range s.want {
						end.Want(path, want)
					}
				}
				if diff := cmp.Diff(first, end.Data); diff != "" {
					t.Fatalf("round %d ends in another state (-first +this):\n%s", round, diff)
				}
			}
		})
	}
}
