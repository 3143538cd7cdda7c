package terminal_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/interop"
)

func TestLoginAtAProviderThatOthersWrote(t *testing.T) {
	d := open(t)
	issuer := interop.Ask[string](t, "issuer.mjs", nil)
	server := d.rig.Start("serve", "--config", d.rig.File("oidc.yaml", `auth: {issuers: [{url: '`+issuer+`', audience: rungraph-api, client_id: rungraph,
  subject_claim: upn, roles_claim: groups, role_map: {sre: operator}, tenant_map: {5f1c0000-0000-4000-8000-000000000000: acme}, require_claims: {client_id: rungraph}}]}`))
	d.rig.Env = []string{"RUNGRAPH_URL=" + server.URL}
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	page := func(response *http.Response, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	signedIn := func() {
		t.Helper()
		d.says(strings.Join(strings.Fields(d.sh(`echo '{ viewer { tenant subject roles } }' | rungraph query`)), ""), `"acme"`, `"oncall-3"`, `["OPERATOR"]`)
	}

	login := d.background("log", "rungraph login")
	d.holds("log", "\n")
	_, address, _ := strings.Cut(strings.TrimSpace(d.read("log")), "machine: ")
	d.says(page(browser.Get(address)), "back to the terminal") //nolint:bodyclose // page does
	d.ends(login, 0)
	signedIn()

	d.sh(`stored=$(find "$HOME" -path '*/rungraph/*.json'); sed 's/"expiry":"2/"expiry":"1/; s/"access_token":"/&stale/' "$stored" > aged; mv aged "$stored"`)
	signedIn()

	d.sh(`find "$HOME" -path '*/rungraph/*.json' -delete`)
	login = d.background("device", "rungraph login --device")
	d.holds("device", "\n")
	words := strings.Fields(d.read("device"))
	form := page(browser.Get(words[1])) //nolint:bodyclose // page does
	for _, confirm := range []string{"", "yes"} {
		xsrf := regexp.MustCompile(`name="xsrf" value="([^"]+)"`).FindStringSubmatch(form)[1]
		form = page(browser.PostForm(words[1], url.Values{"xsrf": {xsrf}, "user_code": {words[4]}, "confirm": {confirm}})) //nolint:bodyclose // page does
	}
	d.ends(login, 0)
	signedIn()
}
