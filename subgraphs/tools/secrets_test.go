package tools_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

func inSingleQuotes(escaped string) func(string) string {
	return func(s string) string { return "'" + strings.ReplaceAll(s, "'", escaped) + "'" }
}

func asJSON(s string) string { return string(graph.EncodeJSON(s)) }

var (
	inShellQuotes = func(s string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(s) + `"`
	}
	backslashed = func(s string) string { return strings.Join(strings.Split("\x00"+s, ""), `\`)[1:] }
	asItIs      = func(s string) string { return s }
)

// plantings have the name and then the value. A way of quoting holds only some punctuation.
var plantings = []struct {
	layout, punctuation string
	quote               func(string) string
}{
	{"%s=%s ./deploy.sh --now", anyMark, inShellQuotes},
	{"cd /app && export %s=%s; make", anyMark, inSingleQuotes(`'\''`)},
	{"env %s=%s make", anyMark, inSingleQuotes(`'"'"'`)},
	{"%s=%s make", anyMark, backslashed},
	{"%s=%s make", "!%*+,-./:=@^_~", asItIs},
	{"deploy --%s %s --yes", anyMark, inShellQuotes},
	{"db:\n  %s: %s\n  user: me\n", anyMark, asJSON},
	{"- %s: %s\r\n", anyMark, inSingleQuotes("''")},
	{"db:\n  %s: %s\n", " !\"%&'*+,-./;<=>?@\\^_|~", asItIs},
	{"%s: |\n  %s\nuser: me", anyMark, asItIs},
	{`{"user": "me", "%s": %s}`, anyMark, asJSON},
	{`{"config": "{\"%s\": %s}"}`, anyMark, func(s string) string { return strings.Trim(asJSON(" "+asJSON(s)+" "), `"`)[1:] }},
	{"USER=me\n%s=%s\nPORT=1", "!\"#%&'*+,-./:;<>?@^_|~", asItIs},
	{"%s = %s\n", anyMark, asJSON},
	{"%s=%s\n", strings.ReplaceAll(anyMark, "'", ""), inSingleQuotes("")},
	{"https://example.com/?page=2&%s=%s&x=1", anyMark, url.QueryEscape},
	{"postgres://%s:%s@db:5432/app", "!$%&'*+,-.:;=@_~", asItIs},
}

const anyMark = " !\"#$%&'()*+,-./:;<=>?@[\\]^_|~"

func TestAPlantedSecretIsNowhereInTheDatabase(t *testing.T) {
	w := start(t)
	w.admin.register().OK()
	names := []string{"password", "DB_PASSWORD", "apiKey", "access-token", "client_secret"}
	dice, planted := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	for i := range 40 * len(plantings) {
		p := plantings[i%len(plantings)]
		// Each piece is a word that occurs nowhere else, so any that is stored shows.
		var secret string
		var pieces []string
		for n := range 1 + dice.IntN(4) {
			if n > 0 {
				secret += string(p.punctuation[dice.IntN(len(p.punctuation))])
			}
			pieces = append(pieces, fmt.Sprintf("zq%dq%dz", i, n))
			secret += pieces[n]
		}
		text := fmt.Sprintf(p.layout, names[dice.IntN(len(names))], p.quote(secret))
		for _, piece := range pieces {
			planted[piece] = text
		}
		w.agent.request(fmt.Sprint(i), vars{"arguments": vars{"text": text}}).OK()
	}
	dump := strings.ReplaceAll(dbtest.Dump(t, w.URL), `\`, "")
	if strings.Count(dump, "[REDACTED]") < 40*len(plantings) {
		t.Fatal("the dump lacks the calls")
	}
	for piece, text := range planted {
		if strings.Contains(dump, piece) {
			t.Errorf("%s was stored from %s", piece, text)
		}
	}
}
