package arguments

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/graph"
)

func TestRedact(t *testing.T) {
	schema, err := Compile(`{"properties": {"pin": {"anyOf": [{"$ref": "#/$defs/secret"}]}, "loop": {"$ref": "#/$defs/loop"}},
		"$defs": {"secret": {"writeOnly": true}, "loop": {"items": {"$ref": "#/$defs/loop"}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	// Each § is a secret, which is long enough to pass for a token.
	for _, pattern := range []string{
		`{"password": "§", "X-Api-Key": "§", "nested": [{"clientSecret": "§", "GITHUB_TOKEN": "§"}], "pin": "§", "extra": "§"}`,
		`{"secret_type": "pat", "max_tokens": 5, "author": "a", "key": "k", "useToken": true, "token": null}`,
		`[{"name": "Authorization", "value": "§"}, {"name": "Accept", "value": "*/*"}]`,
		`[{"element": "Password", "ref": "e7", "text": "§"}, {"element": "Search box", "text": "cats"}]`,
		`[{"selector": "input[type=password]", "value": "§"}, {"selector": "#api-key-input", "text": "§"}, {"name": "Your API key field", "value": "§"}]`,
		`["login", "--password", "§", "--user", "u"]`,
		`"git clone https://bot:§@example.com/a.git"`,
		`"curl -H 'Authorization: Basic §' https://example.com/?access_token=§&page=2"`,
		`"DB_PASSWORD=§; rm -rf build"`,
		`"PASSWORD=$(rm -rf build) deploy --token §"`,
		`"{\"apiKey\": \"§\"}"`,
		`"-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----"`,
	} {
		got := Redact(parse(t, strings.ReplaceAll(pattern, "§", strings.Repeat("x1", 12))), schema, []string{"Extra"})
		if want := parse(t, strings.ReplaceAll(pattern, "§", Redacted)).Text(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	for _, prefix := range []string{"ghp_", "github_pat_", "xoxb-", "sk-", "Bearer "} {
		if got := Redact(parse(t, `"use `+prefix+strings.Repeat("a", 36)+` here"`), nil, nil); strings.Contains(string(got), "aaa") {
			t.Errorf("got %s", got)
		}
	}
}

func BenchmarkRedactSourceFile(b *testing.B) {
	text := graph.EncodeJSON(map[string]string{"content": strings.Repeat("if err := s.Send(ctx, request); err != nil {\n", 2000)})
	document := parse(b, string(text))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Redact(document, nil, nil)
	}
}

func TestRedactInsideText(t *testing.T) {
	// What lies between « and » is cut. After »! the approver is told that it could run.
	for _, marked := range []string{
		`password="«correct horse battery staple»" user=me`, `DB_PASSWORD="«hunter2;S3cretTail»" make`, `password = "«swordfish»"`,
		`password: «swordfish»`, "db:\n  password: «correct horse» # old\n  user: me", `log in with password: «swordfish» and wait`,
		`token := "«a\"b»"`, `'api_key' => '«a b»',`, `env["DB_PASS"] = '«it\'s»'`, `password: str = "«x y»"`, `secret='«it'\''s; so»' ./run`,
		`curl -d "{\"password\": \"«a \\\" b»\"}" host`, `curl -d '{"token":"«a b»"}'; ls`, `docker run -e "DB_PASSWORD=«a b»" image`,
		`curl -H 'X-Api-Key: «abc»' -u me:«pw» host`, `PASSWORD=«correct\ horse» make`, "PASSWORD=«a;b»!\nUSER=me", `Server=db;Password=«x1»;User Id=me`,
		`<password>«a b»</password>`, `postgres://me:«p@ss»@db/x`, `redis://:«a;b»!@db`, `https://h/?a=1&token=«x%20y»#top`, `deploy --password "«a b»" now`,
		"password: |\n  «a\n  b»!\nuser: me", `connect(user="me", password="«x»", db=1)`, `{"Authorization": "Bearer «abc»"}`,
		`see «https://hooks.slack.com/services/` + strings.Repeat("Ab1", 15) + `» now`, `use «dop_v1_` + strings.Repeat("a1", 32) + `» here`,
		// What will run stays in sight.
		`connect(password=get_secret(x))`, `password = os.environ["DB_PASSWORD"]`, `token = process.env.TOKEN;`, `if password == other: pass`,
		`def login(password: str, token: string)`, `PASSWORD="$(cat file)" TOKEN=$TOKEN SECRET=${SECRET} run`, `token: ${{ secrets.TOKEN }}`,
		`PASSWORD="«a »$(rm -rf build)« b»"`, `echo "password="; rm -rf build; echo "x"`, `PASSWORD=«x»;rm -rf build`, `password: «x»; rm -rf build`,
		`sh -c "TOKEN=«x» rm -rf build"`, "echo \"\npassword=\"«; rm -rf build; echo »!\"", `max_tokens=5 bypass=1 git checkout ` + strings.Repeat("a1", 20),
	} {
		text := strings.NewReplacer("«", "", "»!", "", "»", "").Replace(marked)
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(strings.ReplaceAll(marked, "»!", "»"+couldRun), Redacted)
		if got := (redactor{}).text(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEveryFormatCompiles(t *testing.T) {
	if len(formats()) < 150 {
		t.Errorf("there are %d formats", len(formats()))
	}
	for _, f := range formats() {
		if f.pattern().NumSubexp() < f.group || len(f.keywords) == 0 {
			t.Errorf("%s has no group %d, or no keywords", f.pattern(), f.group)
		}
	}
}

func FuzzRedactText(f *testing.F) {
	for _, seed := range []string{`password="a\"b" x`, "token: |\n  a", `curl -u a:b x://c:d@e`, `secret='a'\''b'`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := (redactor{}).text(text); got != text && !strings.Contains(got, Redacted) && !strings.ContainsAny(text, `"'`) {
			t.Errorf("%q became %q with no mark", text, got)
		}
	})
}
