package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	// keysMaxAge bounds how long a key that its issuer has withdrawn is still accepted.
	keysMaxAge = 5 * time.Minute
	// keysRenewal is when a busy process fetches them again, so that no request has to wait for that.
	keysRenewal = 4 * time.Minute
	// fetchInterval keeps tokens with unknown keys from becoming a flood on the issuer.
	fetchInterval = time.Second
	fetchTimeout  = 10 * time.Second
	maxKeysBytes  = 1 << 20
)

// Issuer is one entry of auth.issuers in the config file.
type Issuer struct {
	// URL must equal the iss claim of the issuer's tokens.
	URL      string `yaml:"url"`
	Audience string `yaml:"audience"`
	// TenantClaim and RolesClaim are names or dotted paths. They default to tid and roles.
	TenantClaim string `yaml:"tenant_claim"`
	RolesClaim  string `yaml:"roles_claim"`
	// SubjectClaim names the claim that identifies a person. It defaults to sub.
	SubjectClaim string `yaml:"subject_claim"`
	// TenantMap and RoleMap, where they are set, translate the values of those claims. Any other value names no tenant, or gives no role.
	TenantMap map[string]string    `yaml:"tenant_map"`
	RoleMap   map[string]OneOrMore `yaml:"role_map"`
	// RequireClaims refuses a token unless each of these claims has one of its values.
	RequireClaims map[string]OneOrMore `yaml:"require_claims"`
	// ProjectsClaim, if it is set, names the claim that confines a token to some projects. A token without that claim is not confined.
	ProjectsClaim string `yaml:"projects_claim"`
	// Tenant puts every token of this issuer in one tenant, whatever the token says.
	Tenant string `yaml:"tenant"`
	// ClientID and Scopes are what the web pages sign in with.
	ClientID string   `yaml:"client_id"`
	Scopes   []string `yaml:"scopes"`
	// SignInOrigins are the origins, beside the issuer's own, that signing in calls.
	SignInOrigins []string `yaml:"sign_in_origins"`
}

// OneOrMore is a list that a config file may give as its one item.
type OneOrMore []string

// Validate reports the first setting that cannot work.
func (i Issuer) Validate() error {
	address, err := url.Parse(i.URL)
	switch {
	case err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http"):
		return fmt.Errorf("the issuer's url %q is not an https:// URL", i.URL)
	case address.Scheme == "http" && !IsLoopback(address.Hostname()):
		return fmt.Errorf("the issuer %s must use https, or its keys could be replaced on the way", i.URL)
	case i.Audience == "":
		return fmt.Errorf("the issuer %s needs an audience, or its tokens for other applications would be accepted", i.URL)
	case i.Tenant != "" && i.TenantClaim != "":
		return fmt.Errorf("the issuer %s has both tenant and tenant_claim; keep one", i.URL)
	case i.Tenant != "" && i.TenantMap != nil:
		return fmt.Errorf("the issuer %s has both tenant and tenant_map; keep one", i.URL)
	case i.Tenant != "":
		err = checkTenant(i.Tenant)
	}
	for _, tenant := range i.TenantMap {
		err = cmp.Or(err, checkTenant(tenant))
	}
	for value, roles := range i.RoleMap {
		if at := slices.IndexFunc(roles, func(role string) bool { return !isRole(role) }); at >= 0 {
			return fmt.Errorf("role_map gives %q the role %q; the roles are %s", value, roles[at], strings.Join(Roles(), ", "))
		}
	}
	for name, values := range i.RequireClaims {
		if len(values) == 0 {
			return fmt.Errorf("require_claims gives no value for %s, so no token could be accepted", name)
		}
	}
	return err
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// keySet holds an issuer's published keys. go-oidc's own set is not used because it keeps a
// withdrawn key until an unknown one turns up, and asks the issuer about every bad signature.
type keySet struct {
	issuer string
	now    func() time.Time
	logger *slog.Logger

	fetches singleflight.Group
	latest  atomic.Pointer[fetched]
	// begun is the number of the last fetch to have begun.
	begun atomic.Int64
}

// fetched is the outcome of a fetch. After a failure, keys are the last that were fetched.
type fetched struct {
	keys   []jose.JSONWebKey
	at     time.Time
	number int64
	failed bool
}

func remoteSigner(issuer Issuer, now func() time.Time, logger *slog.Logger) *signer {
	set := &keySet{issuer: issuer.URL, now: now, logger: logger}
	set.latest.Store(&fetched{})
	return &signer{
		Issuer: issuer,
		algorithms: []jose.SignatureAlgorithm{
			jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512,
			jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
		},
		verify: set.verify,
	}
}

func (s *keySet) verify(ctx context.Context, token *jose.JSONWebSignature) ([]byte, error) {
	known := s.latest.Load()
	if payload, ok := known.verify(token); ok && s.now().Sub(known.at) <= keysMaxAge {
		if s.now().Sub(known.at) > keysRenewal {
			s.refresh() // in the background, so that a slow issuer delays no request
		}
		return payload, nil
	}
	// A fetch that had begun before the token came may have missed its key, so only a later one refuses it.
	for begun := s.begun.Load(); ; {
		select {
		case <-s.refresh():
		case <-ctx.Done():
			return nil, s.unavailable()
		}
		known = s.latest.Load()
		switch payload, ok := known.verify(token); {
		case ok:
			return payload, nil
		case known.failed:
			return nil, s.unavailable()
		case known.number > begun:
			return nil, errSignature
		}
	}
}

func (s *keySet) unavailable() error {
	return wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the keys of the issuer %s cannot be fetched", s.issuer)
}

func (f *fetched) verify(token *jose.JSONWebSignature) ([]byte, bool) {
	id := token.Signatures[0].Header.KeyID
	for _, key := range f.keys {
		if id != "" && key.KeyID != id {
			continue
		}
		if payload, err := token.Verify(key); err == nil {
			return payload, true
		}
	}
	return nil, false
}

// refresh starts a fetch unless one is under way. It waits its turn instead of giving up, so that
// the first token of a new key is never refused.
func (s *keySet) refresh() <-chan singleflight.Result {
	return s.fetches.DoChan("", func() (any, error) {
		last := s.latest.Load()
		time.Sleep(min(fetchInterval, last.at.Add(fetchInterval).Sub(s.now())))

		ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
		defer cancel()
		number := s.begun.Add(1)
		keys, err := fetchKeys(ctx, s.issuer)
		if err != nil {
			s.logger.Error("the issuer's keys cannot be fetched", "issuer", s.issuer, "error", err)
			keys = last.keys
		}
		s.latest.Store(&fetched{keys: keys, at: s.now(), number: number, failed: err != nil})
		return nil, nil
	})
}

func fetchKeys(ctx context.Context, issuer string) ([]jose.JSONWebKey, error) {
	provider, err := oidc.NewProvider(ctx, issuer)
	if err != nil {
		return nil, fmt.Errorf("discovery: %w", err)
	}
	var discovered struct {
		KeysURL string `json:"jwks_uri"`
	}
	if err := provider.Claims(&discovered); err != nil {
		return nil, fmt.Errorf("discovery: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, discovered.KeysURL, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", discovered.KeysURL, response.Status)
	}
	return decodeKeys(io.LimitReader(response.Body, maxKeysBytes))
}

// decodeKeys skips the keys that it cannot use, as RFC 7517 asks.
func decodeKeys(body io.Reader) ([]jose.JSONWebKey, error) {
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.NewDecoder(body).Decode(&set); err != nil {
		return nil, fmt.Errorf("read the key set: %w", err)
	}
	var keys []jose.JSONWebKey
	for _, text := range set.Keys {
		var key jose.JSONWebKey
		if json.Unmarshal(text, &key) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("the key set holds no signing key")
	}
	return keys, nil
}
