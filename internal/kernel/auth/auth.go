// Package auth turns a bearer token into an identity. A token is a JWT signed with the local key
// or by a configured OpenID Connect issuer.
package auth

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	cacheEntries = 4096
	// cacheTime is how long a token outlives the removal of its key.
	cacheTime = 5 * time.Second
	// cacheTokenBytes keeps the cache small whatever an issuer puts in its tokens.
	cacheTokenBytes = 8 << 10
)

// Options says whose tokens are accepted.
type Options struct {
	// LocalKey is the path of the local key file. Empty turns the local key off.
	LocalKey string
	Issuers  []Issuer
	// Secret vouches for the tokens that the services make.
	Secret Secret
	// RequireRole refuses a token that has none of Roles. An issuer signs tokens for everyone in a
	// company, and most of them should not read. A gateway for other subgraphs leaves it off.
	RequireRole bool
	Logger      *slog.Logger
	// Now defaults to time.Now.
	Now func() time.Time
}

// signer is a party whose tokens are accepted.
type signer struct {
	Issuer
	algorithms []jose.SignatureAlgorithm
	// verify returns the payload of a token that the signer's keys vouch for.
	verify func(ctx context.Context, token *jose.JSONWebSignature) ([]byte, error)
}

type verified struct {
	identity *wire.Identity
	until    time.Time
}

type authenticator struct {
	signers     map[string]*signer
	cache       *lru.Cache[string, verified]
	now         func() time.Time
	requireRole bool
}

// New returns an authenticator. It contacts no issuer until a token names one. The identities that
// it returns are shared between requests and must not be changed.
func New(options Options) (wire.Authenticator, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	cache, err := lru.New[string, verified](cacheEntries)
	if err != nil {
		return nil, err
	}
	a := &authenticator{signers: map[string]*signer{}, cache: cache, now: options.Now, requireRole: options.RequireRole}

	if options.LocalKey != "" {
		if _, err := readKeys(options.LocalKey); err != nil {
			return nil, err
		}
		a.signers[localIssuer] = sharedKeySigner(localIssuer, options.Logger, func() ([][]byte, error) { return readKeys(options.LocalKey) })
	}
	for _, issuer := range options.Issuers {
		if err := issuer.Validate(); err != nil {
			return nil, err
		}
		if a.signers[issuer.URL] != nil {
			return nil, fmt.Errorf("the issuer %s is listed twice", issuer.URL)
		}
		a.signers[issuer.URL] = remoteSigner(issuer, options.Now, options.Logger)
	}
	if len(a.signers) == 0 {
		return nil, errors.New("no token could be accepted: the local key is off and auth.issuers is empty")
	}
	for _, purpose := range []Purpose{ServiceTokens, RunTokens} {
		a.signers[string(purpose)] = options.Secret.signer(purpose, options)
	}
	return a.authenticate, nil
}

func (a *authenticator) authenticate(ctx context.Context, authorization string) (*wire.Identity, error) {
	token, err := bearerToken(authorization)
	if err != nil {
		return nil, err
	}
	now := a.now()
	if hit, ok := a.cache.Get(token); ok && now.Before(hit.until) && now.Before(hit.identity.Expires) {
		return hit.identity, nil
	}
	identity, err := a.verify(ctx, token, now)
	if err != nil {
		return nil, err
	}
	if a.requireRole && !slices.ContainsFunc(identity.Roles, isRole) {
		return nil, wire.Refuse(http.StatusForbidden, wire.CodeForbidden, "the token has none of the roles %s", strings.Join(Roles(), ", "))
	}
	if len(token) <= cacheTokenBytes {
		a.cache.Add(strings.Clone(token), verified{identity: identity, until: now.Add(cacheTime)})
	}
	return identity, nil
}

func bearerToken(authorization string) (string, error) {
	authorization = strings.TrimSpace(authorization)
	scheme, token, _ := strings.Cut(authorization, " ")
	token = strings.TrimSpace(token)
	if authorization != "" && !strings.EqualFold(scheme, "Bearer") {
		return "", errors.New(`the Authorization header must be "Bearer", a space and the token`)
	}
	if token == "" {
		return "", errors.New(`no token: send the header "Authorization: Bearer TOKEN"`)
	}
	return token, nil
}

func (a *authenticator) verify(ctx context.Context, token string, now time.Time) (*wire.Identity, error) {
	algorithm, issuer, err := peek(token)
	if err != nil {
		return nil, err
	}
	signer := a.signers[issuer]
	switch {
	case signer == nil && issuer == localIssuer:
		return nil, errors.New("the token is signed with the local key, which is turned off")
	case signer == nil:
		return nil, fmt.Errorf("the token's issuer %.100q is not one of auth.issuers", issuer)
	case !slices.Contains(signer.algorithms, algorithm):
		return nil, fmt.Errorf("the token is signed with %.20q, which is not accepted from its issuer", algorithm)
	}
	signed, err := jose.ParseSignedCompact(token, signer.algorithms)
	if err != nil {
		return nil, errMalformed
	}
	payload, err := signer.verify(ctx, signed)
	if err != nil {
		return nil, err
	}
	return signer.identify(payload, now)
}

var (
	errMalformed = errors.New("the token is not a JWT")
	errSignature = errors.New("the token's signature matches no current key of its issuer")
)

// peek reads, without trusting them, the two values that choose the keys to verify a token with.
func peek(token string) (jose.SignatureAlgorithm, string, error) {
	parts := strings.SplitN(token, ".", 4)
	var header struct {
		Algorithm string `json:"alg"`
	}
	var payload struct {
		Issuer string `json:"iss"`
	}
	if len(parts) != 3 || !decodePart(parts[0], &header) || !decodePart(parts[1], &payload) {
		return "", "", errMalformed
	}
	if parts[2] == "" || strings.EqualFold(header.Algorithm, "none") {
		return "", "", errors.New("the token is not signed")
	}
	return jose.SignatureAlgorithm(header.Algorithm), payload.Issuer, nil
}

func decodePart(part string, into any) bool {
	text, err := base64.RawURLEncoding.DecodeString(part)
	return err == nil && json.Unmarshal(text, into) == nil
}
