package auth_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/issuertest"
)

type claims = issuertest.Claims

// fixture is an authenticator that trusts a local key and one issuer, on a clock that tests move.
type fixture struct {
	authenticate wire.Authenticator
	issuer       *issuertest.Issuer
	key          string
	ahead        atomic.Int64
}

func newFixture(t testing.TB, settings auth.Issuer) *fixture {
	f := &fixture{issuer: issuertest.Start(claims{"sub": "oncall-1", "tid": "acme", "roles": []string{"viewer"}}), key: newKey(t)}
	t.Cleanup(f.issuer.Close)
	settings.URL, settings.Audience = f.issuer.URL, issuertest.Audience
	var err error
	f.authenticate, err = auth.New(auth.Options{
		LocalKey: f.key, Issuers: []auth.Issuer{settings},
		Now: func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) advance(d time.Duration) { f.ahead.Add(int64(d)) }

// expect checks that a token is refused with the cause, or accepted when the cause is empty.
func (f *fixture) expect(t *testing.T, token, cause string) {
	t.Helper()
	_, err := f.authenticate(t.Context(), "Bearer "+token)
	expectError(t, err, cause)
}

func expectError(t *testing.T, err error, cause string) {
	t.Helper()
	if (err == nil) != (cause == "") || (err != nil && !strings.Contains(err.Error(), cause)) {
		t.Errorf("error = %v, want %q", err, cause)
	}
}

func newKey(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "data", auth.KeyFileName)
	if err := auth.EnsureKey(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func sign(t testing.TB, key string) string {
	token, err := auth.Sign(key, wire.Identity{
		Tenant: "acme", Subject: "release-bot", Roles: []string{"agent"}, Expires: time.Now().Add(time.Hour),
	})
	if err != nil {
		t.Error(err)
	}
	return token
}

func writeKeys(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRefusals(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	stranger := issuertest.Start(claims{"sub": "oncall-1", "tid": "acme"})
	defer stranger.Close()
	withHeader := func(header, signature string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(header)) + "." + strings.Split(f.issuer.Token(nil), ".")[1] + "." + signature
	}
	cases := map[string]struct{ token, cause string }{
		"absent":                {"", "no token"},
		"not a JWT":             {"a.b", "not a JWT"},
		"unsigned":              {withHeader(`{"alg":"none"}`, ""), "not signed"},
		"issuer with a secret":  {withHeader(`{"alg":"HS256"}`, "c2ln"), `signed with "HS256"`},
		"another local key":     {sign(t, newKey(t)), "signature matches no current key"},
		"another issuer":        {stranger.Token(nil), "not one of auth.issuers"},
		"another issuer's key":  {stranger.Token(claims{"iss": f.issuer.URL}), "signature matches no current key"},
		"expired":               {f.issuer.Token(claims{"exp": 1}), "expired at 1970-01-01T00:00:01Z"},
		"not yet valid":         {f.issuer.Token(claims{"nbf": time.Now().Add(time.Hour).Unix()}), "not valid before"},
		"no expiry":             {f.issuer.Token(claims{"exp": nil}), "no expiry"},
		"another audience":      {f.issuer.Token(claims{"aud": "billing"}), `audience "billing"`},
		"no audience":           {f.issuer.Token(claims{"aud": nil}), "audience"},
		"no subject":            {f.issuer.Token(claims{"sub": nil}), "no subject"},
		"no tenant":             {f.issuer.Token(claims{"tid": nil}), "no tenant (claim tid)"},
		"empty tenant":          {f.issuer.Token(claims{"tid": ""}), "no tenant"},
		"two tenants":           {f.issuer.Token(claims{"tid": []string{"a", "b"}}), "2 tenants"},
		"tenant with a space":   {f.issuer.Token(claims{"tid": "acme "}), `the tenant "acme "`},
		"tenant with a newline": {f.issuer.Token(claims{"tid": "acme\n"}), `the tenant "acme\n"`},
		"tenant too long":       {f.issuer.Token(claims{"tid": strings.Repeat("a", 65)}), "1 to 64"},
		"roles of another type": {f.issuer.Token(claims{"roles": 7}), "claim roles"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { f.expect(t, c.token, c.cause) })
	}
}

func TestHeaderForms(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	for form, cause := range map[string]string{
		"Bearer TOKEN": "", "bearer TOKEN\n": "", " BEARER  TOKEN\r\n": "",
		"TOKEN": `must be "Bearer"`, "Basic TOKEN": `must be "Bearer"`, "": "no token",
	} {
		_, err := f.authenticate(t.Context(), strings.Replace(form, "TOKEN", sign(t, f.key), 1))
		expectError(t, err, cause)
	}
}

func TestClaims(t *testing.T) {
	cases := map[string]struct {
		settings auth.Issuer
		claims   claims
		want     wire.Identity
	}{
		"defaults": {
			claims: claims{"scope": "repo:read repo:write", "scp": []string{"deploy"}, "aud": []string{"other", issuertest.Audience}},
			want:   wire.Identity{Tenant: "acme", Roles: []string{"viewer"}, Scopes: []string{"repo:read", "repo:write", "deploy"}},
		},
		"a string is one role": {
			claims: claims{"roles": "site admin"},
			want:   wire.Identity{Tenant: "acme", Roles: []string{"site admin"}},
		},
		"dotted paths": {
			settings: auth.Issuer{TenantClaim: "https://example.com/org.id", RolesClaim: "realm_access.roles"},
			claims:   claims{"https://example.com/org": claims{"id": []string{"ACME"}}, "realm_access": claims{"roles": []string{"agent", "admin"}}},
			want:     wire.Identity{Tenant: "ACME", Roles: []string{"agent", "admin"}},
		},
		"groups, a directory's id and another subject": {
			settings: auth.Issuer{
				RolesClaim: "groups", RoleMap: map[string]auth.OneOrMore{"sre": {"operator", "approver"}, "dev": {"operator"}},
				TenantMap: map[string]string{"5f1c": "contoso"}, SubjectClaim: "oid", RequireClaims: map[string]auth.OneOrMore{"hd": {"a.example", "b.example"}, "verified": {"true"}},
			},
			claims: claims{"groups": []string{"admin", "sre", "dev"}, "tid": "5f1c", "sub": "pairwise", "oid": "oncall-1", "hd": "b.example", "verified": true},
			want:   wire.Identity{Tenant: "contoso", Roles: []string{"approver", "operator"}},
		},
		"an organization as an object": {
			settings: auth.Issuer{TenantClaim: "organization"},
			claims:   claims{"organization": claims{"globex": claims{"id": "7"}}},
			want:     wire.Identity{Tenant: "globex", Roles: []string{"viewer"}},
		},
		"fixed tenant": {
			settings: auth.Issuer{Tenant: "globex"},
			want:     wire.Identity{Tenant: "globex", Roles: []string{"viewer"}},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.settings)
			got, err := f.authenticate(t.Context(), "Bearer "+f.issuer.Token(c.claims))
			if err != nil {
				t.Fatal(err)
			}
			c.want.Subject = "oncall-1"
			if diff := cmp.Diff(&c.want, got, cmpopts.IgnoreFields(wire.Identity{}, "Claims", "Expires")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCachedTokenExpires(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	token := sign(t, f.key)
	f.expect(t, token, "")
	f.advance(time.Hour)
	f.expect(t, token, "expired")
}

func TestLocalKeyRotation(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	oldKey, nextKey := strings.Repeat("o", 32), strings.Repeat("n", 32)
	writeKeys(t, f.key, oldKey)
	old := sign(t, f.key)

	writeKeys(t, f.key, "\ufeff# the first signs\r\n"+nextKey+"\r\n"+oldKey+"\r\n")
	next := sign(t, f.key)
	f.expect(t, old, "")
	f.expect(t, next, "")

	writeKeys(t, f.key, nextKey)
	f.advance(6 * time.Second)
	f.expect(t, old, "signature")
	f.expect(t, next, "")
}

func TestBadKeyFiles(t *testing.T) {
	for text, cause := range map[string]string{
		"\n":                                    "holds no key",
		"# note\nsecret":                        ":2: a key needs at least 32",
		"-----BEGIN ENCRYPTED PRIVATE KEY-----": ":1: this is a PEM file",
	} {
		path := newKey(t)
		writeKeys(t, path, text)
		_, err := auth.New(auth.Options{LocalKey: path})
		expectError(t, err, cause)
	}
}

func TestKeyIsCreatedOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data", auth.KeyFileName)
	tokens := make([]string, 16)
	var starts sync.WaitGroup
	for index := range tokens {
		starts.Go(func() {
			expectError(t, auth.EnsureKey(path), "")
			tokens[index] = sign(t, path)
		})
	}
	starts.Wait()

	authenticate, err := auth.New(auth.Options{LocalKey: path})
	if err != nil {
		t.Fatal(err)
	}
	for _, token := range tokens {
		(&fixture{authenticate: authenticate}).expect(t, token, "")
	}
	if info, err := os.Stat(path); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
		t.Errorf("key file = %v, %v; want mode 0600", info, err)
	}
}

func TestIssuerRotation(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	old := f.issuer.Token(nil)
	f.expect(t, old, "")
	f.issuer.Rotate()
	f.expect(t, f.issuer.Token(nil), "")

	// No token with an unknown key prompts the next fetch: age alone does.
	f.issuer.Withdraw()
	f.advance(6 * time.Minute)
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := f.authenticate(t.Context(), "Bearer "+old); err != nil {
			break
		}
		f.advance(6 * time.Second)
	}
	f.advance(6 * time.Second)
	f.expect(t, old, "signature")
}

func TestAKeyThatIsPublishedDuringAFetch(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	read, arrived := make(chan struct{}), make(chan struct{})
	f.issuer.BeforeKeys(sync.OnceFunc(func() {
		close(read)
		<-arrived
	}))
	var first sync.WaitGroup
	defer first.Wait()
	old := f.issuer.Token(nil)
	first.Go(func() { f.expect(t, old, "") })
	<-read
	f.issuer.Rotate()
	_, err := f.authenticate(awaited{t.Context(), sync.OnceFunc(func() { close(arrived) })}, "Bearer "+f.issuer.Token(nil))
	expectError(t, err, "")
}

// awaited tells when something begins to wait on it.
type awaited struct {
	context.Context
	waiting func()
}

func (c awaited) Done() <-chan struct{} {
	c.waiting()
	return c.Context.Done()
}

func TestIssuerOutage(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	if f.issuer.Requests() != 0 {
		t.Error("the issuer was contacted at start-up")
	}
	f.issuer.SetDown(true)
	_, err := f.authenticate(t.Context(), "Bearer "+f.issuer.Token(nil))
	var refusal *wire.Refusal
	if !errors.As(err, &refusal) || refusal.Status != http.StatusServiceUnavailable {
		t.Fatalf("error = %v, want a 503", err)
	}
	f.expect(t, sign(t, f.key), "")

	f.issuer.SetDown(false)
	f.advance(time.Second)
	f.expect(t, f.issuer.Token(nil), "")

	f.issuer.SetDown(true)
	f.advance(10 * time.Minute)
	f.expect(t, f.issuer.Token(nil), "")
}

func TestSettings(t *testing.T) {
	const url = "https://login.example.com"
	for cause, issuers := range map[string][]auth.Issuer{
		"no token could be accepted": nil,
		"needs an audience":          {{URL: url}},
		"must use https":             {{URL: "http://login.example.com", Audience: "a"}},
		"is not an https:// URL":     {{URL: "login.example.com", Audience: "a"}},
		"listed twice":               {{URL: url, Audience: "a"}, {URL: url, Audience: "b"}},
		"keep one":                   {{URL: url, Audience: "a", Tenant: "acme", TenantClaim: "org"}},
		"both tenant and tenant_map": {{URL: url, Audience: "a", Tenant: "acme", TenantMap: map[string]string{"5f1c": "acme"}}},
		"gives no value for hd":      {{URL: url, Audience: "a", RequireClaims: map[string]auth.OneOrMore{"hd": {}}}},
	} {
		_, err := auth.New(auth.Options{Issuers: issuers})
		expectError(t, err, cause)
	}

	authenticate, err := auth.New(auth.Options{Issuers: []auth.Issuer{{URL: url, Audience: "a"}}})
	if err != nil {
		t.Fatal(err)
	}
	(&fixture{authenticate: authenticate}).expect(t, sign(t, newKey(t)), "turned off")
}

func BenchmarkCachedToken(b *testing.B) {
	f := newFixture(b, auth.Issuer{})
	header := "Bearer " + sign(b, f.key)
	for b.Loop() {
		if _, err := f.authenticate(b.Context(), header); err != nil {
			b.Fatal(err)
		}
	}
}

func TestClaimsThatSettingsRefuse(t *testing.T) {
	for cause, settings := range map[string]auth.Issuer{
		"which tenant_map does not list":  {TenantMap: map[string]string{"5f1c": "acme"}},
		"no subject (claim oid)":          {SubjectClaim: "oid"},
		"claim hd has none of the values": {RequireClaims: map[string]auth.OneOrMore{"hd": {"a.example"}}},
		"claim tid has none of the value": {RequireClaims: map[string]auth.OneOrMore{"tid": {"ACME"}}},
	} {
		f := newFixture(t, settings)
		f.expect(t, f.issuer.Token(nil), cause)
	}
	f := newFixture(t, auth.Issuer{ProjectsClaim: "teams"})
	f.expect(t, f.issuer.Token(issuertest.Claims{"teams": slices.Repeat([]string{"p"}, 201)}), "may name at most 200")
	f.expect(t, f.issuer.Token(issuertest.Claims{"size": json.RawMessage("1e999")}), "too large")
	expectError(t, auth.Issuer{URL: "https://a.example", Audience: "a", RoleMap: map[string]auth.OneOrMore{"sre": {"root"}}}.Validate(), `the role "root"`)
}

func TestAnIdleProcessRefusesAWithdrawnKeyAtOnce(t *testing.T) {
	f := newFixture(t, auth.Issuer{})
	token := f.issuer.Token(nil)
	f.expect(t, token, "")
	f.issuer.Rotate()
	f.issuer.Withdraw()
	f.advance(6 * time.Minute)
	f.expect(t, token, "signature")
}
