package pipelines_test

import (
	"encoding/json"
	"strings"
)

// in returns a GitHub message as it reads when the repository, whose id is 5, has a name.
func in(name string, m message) message {
	body := strings.ReplaceAll(m.body, `"full_name":"Acme/Web"`, `"full_name":"`+name+`","id":5`)
	if !json.Valid([]byte(body)) || body == m.body {
		panic(m.body)
	}
	return message{m.event, body}
}

var (
	renamedBranch = vars{"head": vars{"ref": "better-name", "sha": hash("a"), "repo": webRepository}}
	fromFork      = vars{"head": vars{"ref": "fix", "label": "other:fix", "sha": hash("a"), "repo": vars{"full_name": "other/web", "id": 6}}}
	forkDeleted   = vars{"head": vars{"ref": "fix", "label": "other:fix", "sha": hash("a"), "repo": nil}}
	byAgent       = vars{"user": vars{"login": "hosted-agent[bot]"}}
)

var renameScenarios = []scenario{{
	name: "the repository is renamed, and then transferred",
	messages: []message{
		in("acme/web", opened), in("acme/web", runEvent(1, "in_progress", 11, "a", nil)),
		in("acme/shop", runEvent(1, "success", 15, "a", nil)), in("newco/shop", mergedLate),
	},
	want: map[string]string{"p.*.state": `["MERGED"]`, "p.0.checksAtMerge": `"PASSING"`, "r.*.state": `["SUCCEEDED"]`},
}, {
	name:      "the fork is deleted before the merge is reported",
	proposals: []vars{{"repository": "other/web"}},
	messages: []message{
		in("acme/web", pullEvent("opened", pull(0, "a", fromFork))), in("acme/web", pullEvent("closed", pull(90, "a", with(mergedAt(90), forkDeleted)))),
	},
	want: map[string]string{"p.*.state": `["MERGED"]`},
}, {
	name:     "a deleted fork's branch is not the repository's",
	messages: []message{pullEvent("closed", pull(90, "a", with(mergedAt(90), forkDeleted)))},
	want:     map[string]string{"p.*.state": `["OPEN"]`, "p.0.pullRequestRef": "null"},
}, {
	name: "the branch is renamed before its pull request opens",
	messages: []message{
		pushEvent(0, "0", "a", ""), pullEvent("opened", pull(5, "a", renamedBranch)), pullEvent("closed", pull(90, "a", with(mergedAt(90), renamedBranch))),
	},
	want: map[string]string{"p.*.state": `["MERGED"]`, "p.0.pullRequestRef": `"acme/web#12"`},
}, {
	name:      "a second proposal on a branch that was merged",
	proposals: []vars{nil, nil},
	messages:  []message{opened, mergedLate},
	want:      map[string]string{"p.*.state": `["MERGED", "OPEN"]`, "p.*.pullRequestRef": `["acme/web#12", null]`},
}, {
	name: "a hosted agent's pull request makes its proposal",
	made: true,
	messages: []message{
		pullEvent("opened", pull(0, "a", byAgent)), runEvent(1, "success", 15, "a", nil), pullEvent("closed", pull(90, "a", with(mergedAt(90), byAgent))),
		pullEvent("opened", with(pull(0, "f", vars{"user": vars{"login": "a-person"}}), forked)),
	},
	want: map[string]string{"p.*.state": `["MERGED"]`, "p.0.checksAtMerge": `"PASSING"`, "p.0.changeSetRef": `"acme/web#12"`},
}, {
	name:     "a push with a Run-Id trailer makes its proposal",
	made:     true,
	messages: []message{pushEvent(0, "0", "a", "Fix it\n\nRun-Id: "+someRun), opened, mergedLate},
	want:     map[string]string{"p.*.state": `["MERGED"]`, "p.0.pullRequestRef": `"acme/web#12"`},
}}
