//go:build unix

package terminal_test

import (
	"strings"
	"testing"
)

func TestAMistakenCommandNamesTheMistakeAndChangesNothing(t *testing.T) {
	d := open(t)
	d.sh(`git init -q -b trunk; git config user.name a; git config user.email a@example.com; git commit -q --allow-empty -m one`)
	const observed = "00000000-0000-4000-8000-0000000000a1"
	d.api.Do(`mutation { leaseRequest(input: {projectId: "shop", runId: "`+observed+`", holderKind: RUN, holderId: "h", poolId: "default", cpu: 1, memoryGb: 1, ttlSeconds: 600}) { userErrors { message } } }`, nil).OK()
	d.lists("runs", "observed")
	d.sh("rungraph ship shop --release v1 --wave a")
	rollout := d.lists("rollouts", "shop")
	d.write("two.graphql", "query A { viewer { tenant } } query B { viewer { tenant } }")
	for name, text := range map[string]string{
		"empty": "quotas:\n  -\n", "rule": "rules: [{name: r}]", "bare": "channels: [{name: c}]", "nowhere": "channels: [{name: c, kind: slack, topics: [run_stopped]}]", "none": "pools: []",
	} {
		d.write(name+".yaml", text)
	}
	const everything = "rungraph export; rungraph list runs --json; rungraph list rollouts --json"
	before := d.sh(everything)
	for command, cause := range map[string]string{
		"apply":                                     "with -f",
		"apply -f empty.yaml":                       "an empty entry",
		"apply -f rule.yaml":                        "tools and effect are required",
		"apply -f bare.yaml":                        "kind and topics are required",
		"apply -f nowhere.yaml":                     "needs url_env",
		"apply -f none.yaml --prune":                "nothing was changed",
		"deploy shop --parallel 0 -- true":          "must be above 0",
		"evidence export " + rollout:                "has no evidence",
		"evidence keys":                             "no key yet",
		"evidence verify two.graphql":               "--key is required",
		"list runs --limit 0":                       "must be above 0",
		"list cats":                                 "the kinds are",
		"list attention --state active":             "has no states",
		"list runs --url ftp://127.0.0.1":           "must be an address",
		"mcp proxy files -- true":                   "--project is required",
		"mcp import files":                          "give either",
		"query two.graphql":                         "--operation",
		"query two.graphql --operation A --var x=1": "a variable $x",
		"run true":                                  "--project is required",
		"run --project shop --cpu 2 true":           "needs --pool",
		"run --project shop --ttl 1s true":          "3s or more",
		"ship blog --release v1":                    "needs waves",
		"ship blog --release v1 --bake 1m":          "each --wave",
		"ship blog --wave a":                        "give --release",
		"ship blog --wave a --commits absent..HEAD": "--commits: ",
		"watch " + observed:                         "nobody started this run",
		"token --tenant acme --subject a --role agent --project ' shop'": "no space at either end",
	} {
		d.says(d.exits(1, "rungraph "+command), cause)
	}
	d.says(d.exits(1, "RUNGRAPH_RUN_ID="+observed+" rungraph usage --model m"), "--cost-usd are required")
	d.says(d.exits(1, "RUNGRAPH_RUN_ID="+observed+" rungraph propose --repository a/b"), "give --base")
	if after := d.sh(everything); strings.Count(after, "\n") != strings.Count(before, "\n") {
		t.Errorf("from\n%s\nto\n%s", before, after)
	}
}
