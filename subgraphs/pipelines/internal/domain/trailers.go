package domain

import (
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// CommitTrailers is what a commit's message says of its origin.
type CommitTrailers struct {
	RunID         *string `json:"runId,omitzero"`
	ChangeSetHash *string `json:"changeSetHash,omitzero"`
	AgentRelease  *string `json:"agentRelease,omitzero"`
}

// TrailersOf returns the trailers of a commit's message as they are stored. As in Git, they are in
// the last paragraph, which is not the subject. Keys match whatever their case and hyphens.
func TrailersOf(message string) graph.JSON {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	values := map[string]string{}
	for i := len(lines) - 1; i > 0 && strings.TrimSpace(lines[i]) != ""; i-- {
		key, value, _ := strings.Cut(lines[i], ":")
		key = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(strings.TrimSpace(key)))
		if values[key] == "" {
			values[key] = strings.TrimSpace(value)
		}
	}
	if id, ok := rule.ParseGUID(values["runid"]); ok {
		values["runid"] = id.String()
	}
	// The three share one column, and escapes make them longer.
	for limit := RefLength; ; limit /= 2 {
		text := graph.EncodeJSON(CommitTrailers{
			RunID:         Optional(Fit(values["runid"], limit)),
			ChangeSetHash: Optional(Fit(values["changesethash"], limit)),
			AgentRelease:  Optional(Fit(values["agentrelease"], limit)),
		})
		if rule.Length(string(text)) <= trailersLength {
			return text
		}
	}
}
