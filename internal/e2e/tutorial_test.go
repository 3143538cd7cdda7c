package e2e_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

var fenced = regexp.MustCompile("(?ms)^```(sh|text)\n(.*?)^```")

var anID = regexp.MustCompile(`\b[0-9a-f]{8,12}\b`)

// The page's first block starts the server. The other sh blocks must print its text blocks.
func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	for _, tool := range []string{"sh", "git"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := fenced.FindAllStringSubmatch(string(page), -1)
	r := rig.New(t)
	server := r.Start(strings.Fields(blocks[0][2])[1:]...)
	text := map[string]string{}
	for _, block := range blocks[1:] {
		text[block[1]] += block[2]
	}
	r.Env = []string{"RUNGRAPH_URL=" + server.URL}
	printed := r.Shell(text["sh"])
	if diff := cmp.Diff(anID.ReplaceAllString(text["text"], "ID"), anID.ReplaceAllString(printed, "ID")); diff != "" || printed == "" {
		t.Errorf("(-shown +printed):\n%s", diff)
	}
}
