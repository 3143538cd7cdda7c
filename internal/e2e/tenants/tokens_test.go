package tenants_test

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/testkit/issuertest"
)

type claims = issuertest.Claims

var user = claims{"sub": "admin-1", "tid": "acme", "roles": []string{"admin"}}

// door is one way of presenting a token to one process.
type door struct {
	name string
	// knock asks who is calling.
	knock func(token string) answer
	// refusal is the HTTP status or the close code for a bad token.
	refusal int
}

func (d door) admits(token string) bool {
	return strings.Contains(d.knock(token).body, `{"tenant":"acme"}`)
}

const whoAmI = "{ viewer { tenant } }"

// doors opens a federation and a `serve` that share a key file and trust the issuer, and returns every way into each process.
func doors(t *testing.T, r *rig.Rig, issuer *issuertest.Issuer) (all []door) {
	config := r.File("config.yaml", fmt.Sprintf("auth: {issuers: [{url: %q, audience: %s}]}", issuer.URL, issuertest.Audience))
	processes := start(r, federation, "--config", config).processes
	processes[serve] = start(r, serve, "--config", config).processes[front]
	body := string(graph.EncodeJSON(vars{"query": whoAmI}))
	for name, p := range processes {
		address := p.URL + "/graphql"
		post := func(accept string) func(string) answer {
			return func(token string) answer {
				header := bearer(token)
				header.Set("Accept", accept)
				return send(t, http.MethodPost, address, header, body)
			}
		}
		all = append(all,
			door{name + " by POST", post("application/json"), http.StatusUnauthorized},
			door{name + " by SSE", post("text/event-stream"), http.StatusUnauthorized},
			door{name + " by multipart", post("multipart/mixed;subscriptionSpec=1.0"), http.StatusUnauthorized},
			door{name + " by GET", func(token string) answer {
				return send(t, http.MethodGet, address+"?query="+url.QueryEscape(whoAmI), bearer(token), "")
			}, http.StatusUnauthorized},
			door{name + " by connection_init", func(token string) answer {
				return overSocket(t.Context(), address, nil, vars{"Authorization": "Bearer " + token})
			}, 4403},
			door{name + " by the upgrade's header", func(token string) answer { return overSocket(t.Context(), address, bearer(token), vars{}) }, 4403},
		)
	}
	return all
}

// overSocket returns the first answer to whoAmI, or the code and reason with which the socket closes.
func overSocket(ctx context.Context, address string, header http.Header, init vars) answer {
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: header}) //nolint:bodyclose // Dial does
	if err != nil {
		return answer{0, err.Error()}
	}
	defer func() { _ = conn.CloseNow() }()
	var reply []byte
	for _, message := range []vars{{"type": "connection_init", "payload": init}, {"type": "subscribe", "id": "1", "payload": vars{"query": whoAmI}}} {
		if err = wsjson.Write(ctx, conn, message); err == nil {
			_, reply, err = conn.Read(ctx)
		}
		if err != nil {
			return answer{int(websocket.CloseStatus(err)), err.Error()}
		}
	}
	return answer{http.StatusOK, string(reply)}
}

// atEach knocks at all the doors at once, since an unknown key waits up to a second for its issuer to be asked.
func atEach(all []door, knock func(door)) {
	var running sync.WaitGroup
	for _, d := range all {
		running.Go(func() { knock(d) })
	}
	running.Wait()
}

// signLocally follows the instructions in docs/authentication.md. A nil value removes its claim.
func signLocally(t *testing.T, secret string, changes claims) string {
	all := map[string]any{"iss": "rungraph", "aud": "rungraph", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, user)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: []byte(secret)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(all).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func newSecret() string { return rand.Text() + rand.Text() }

// setKeys replaces the key file as docs/operations.md says to.
func setKeys(t *testing.T, r *rig.Rig, secrets ...string) {
	if err := os.Rename(r.File("next.key", strings.Join(secrets, "\n")), filepath.Join(r.Data, auth.KeyFileName)); err != nil {
		t.Fatal(err)
	}
}

func TestTokens(t *testing.T) {
	t.Parallel()
	r, secret, issuer := rig.New(t), newSecret(), issuertest.Start(user)
	t.Cleanup(issuer.Close)
	setKeys(t, r, secret)
	all := doors(t, r, issuer)
	local := func(changes claims) string { return signLocally(t, secret, changes) }

	t.Run("refusals", func(t *testing.T) {
		impostor := issuertest.Start(user)
		defer impostor.Close()
		bad := map[string]badToken{
			"local, signed by another key":      {signLocally(t, newSecret(), nil), "signature"},
			"issuer's, signed by another key":   {impostor.Token(claims{"iss": issuer.URL}), "signature"},
			"issuer's, signed by the local key": {local(claims{"iss": issuer.URL, "aud": issuertest.Audience}), "not accepted"},
			"local, signed by the issuer's key": {issuer.Token(claims{"iss": "rungraph", "aud": "rungraph"}), "not accepted"},
			"of an issuer that is not trusted":  {impostor.Token(nil), "issuer"},
			"not a JWT":                         {"admin", "not a JWT"},
			"missing":                           {"", "no token"},
		}
		for kind, sign := range map[string]func(claims) string{"local": local, "issuer's": issuer.Token} {
			admitted(t, all, "a good token, "+kind, sign(nil))
			for name, token := range spoiled(sign) {
				bad[kind+", "+name] = token
			}
		}
		var running sync.WaitGroup
		for name, token := range bad {
			running.Go(func() { atEach(all, func(d door) { token.refusedAt(t, d, name) }) })
		}
		running.Wait()
		if impostor.Requests() > 0 {
			t.Error("an issuer that is not trusted was asked for its keys")
		}
		roleless := local(claims{"roles": []string{"staff"}})
		atEach(all, func(d door) {
			if d.admits(roleless) {
				t.Errorf("%s admits a token with no role", d.name)
			}
		})
		t.Logf("%d bad tokens at %d doors", len(bad), len(all))
	})

	together(t, map[string]func(*testing.T){
		"local key rotation": func(t *testing.T) {
			for range rig.Soak(1, 5) {
				next := newSecret()
				old, fresh := local(nil), signLocally(t, next, nil)
				atEach(all, func(d door) { badToken{fresh, "signature"}.refusedAt(t, d, "of a key that is not added yet") })
				for _, keys := range [][]string{{secret, next}, {next, secret}} {
					setKeys(t, r, keys...)
					admitted(t, all, "the old key's token", old)
					admitted(t, all, "the new key's token", fresh)
				}
				secret = next
				setKeys(t, r, secret)
				soonRefused(t, all, old)
				admitted(t, all, "a token from `rungraph token`", strings.TrimSpace(r.Run("token", "--tenant", "acme", "--subject", "s", "--role", "viewer")))
			}
		},
		"issuer key rotation": func(t *testing.T) {
			for range rig.Soak(1, 5) {
				old := issuer.Token(nil)
				issuer.Rotate()
				admitted(t, all, "the new key's token", issuer.Token(nil))
				admitted(t, all, "the old key's token", old)
				// A withdrawal is noticed at the next fetch, which a further key brings forward.
				issuer.Rotate()
				issuer.Withdraw()
				admitted(t, all, "the newest key's token", issuer.Token(nil))
				soonRefused(t, all, old)
			}
		},
	})
}

// badToken is a token, and a part of the reason that must be given for refusing it.
type badToken struct{ token, reason string }

func (b badToken) refusedAt(t *testing.T, d door, name string) {
	if got := d.knock(b.token); got.status != d.refusal || !strings.Contains(got.body, b.reason) {
		t.Errorf("a token that is %s: %s answers %v, and not %d with %q", name, d.name, got, d.refusal, b.reason)
	}
}

// spoiled returns tokens that each differ from a good one in one way.
func spoiled(sign func(claims) string) map[string]badToken {
	good, other := strings.Split(sign(nil), "."), strings.Split(sign(claims{"tid": "globex"}), ".")
	header := func(algorithm string) string {
		return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"alg":%q}`, algorithm))
	}
	return map[string]badToken{
		"expired":                       {sign(claims{"exp": time.Now().Add(-time.Second).Unix()}), "expired"},
		"without an expiry":             {sign(claims{"exp": nil}), "no expiry"},
		"not valid yet":                 {sign(claims{"nbf": time.Now().Add(time.Hour).Unix()}), "not valid before"},
		"of alg none":                   {header("none") + "." + good[1] + ".", "not signed"},
		"of alg None, with a signature": {header("None") + "." + good[1] + "." + good[2], "not signed"},
		"without its signature":         {good[0] + "." + good[1] + ".", "not signed"},
		"with another's signature":      {good[0] + "." + good[1] + "." + other[2], "signature"},
		"for another audience":          {sign(claims{"aud": "billing"}), "audience"},
		"without an audience":           {sign(claims{"aud": nil}), "audience"},
		"without a subject":             {sign(claims{"sub": nil}), "no subject"},
		"without a tenant":              {sign(claims{"tid": nil}), "no tenant"},
		"with an empty tenant":          {sign(claims{"tid": ""}), "no tenant"},
		"with a padded tenant":          {sign(claims{"tid": "acme "}), "the tenant"},
		"with two tenants":              {sign(claims{"tid": []string{"acme", "globex"}}), "2 tenants"},
	}
}

func admitted(t *testing.T, all []door, what, token string) {
	atEach(all, func(d door) {
		if !d.admits(token) {
			t.Errorf("%s refuses %s, and now answers %v", d.name, what, d.knock(token))
		}
	})
}

// soonRefused waits out the seconds for which a process remembers a token.
func soonRefused(t *testing.T, all []door, token string) {
	for _, d := range all {
		if strings.HasSuffix(d.name, "POST") {
			rig.Eventually(t, d.name+" refuses a removed key", func() bool { return !d.admits(token) })
		}
	}
	atEach(all, func(d door) { badToken{token, "signature"}.refusedAt(t, d, "of a removed key") })
}
