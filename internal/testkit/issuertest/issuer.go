// Package issuertest is an OpenID Connect issuer for tests. It signs in whoever asks, so it must
// never be part of the product.
package issuertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Audience is the audience of the issuer's access tokens.
const Audience = "rungraph-api"

// Claims are the claims of a token.
type Claims map[string]any

// Issuer serves discovery, keys and the authorization-code flow with PKCE on loopback.
type Issuer struct {
	URL    string
	server *httptest.Server
	user   Claims

	mu       sync.Mutex
	keys     []jose.JSONWebKey // the last one signs
	grants   map[string]grant
	down     bool
	requests int
	// beforeKeys is called between reading the keys and sending them.
	beforeKeys func()
}

// Start starts an issuer whose tokens carry the user's claims, such as sub, tid and roles.
func Start(user Claims) *Issuer {
	issuer := &Issuer{user: user, grants: map[string]grant{}, beforeKeys: func() {}}
	issuer.Rotate()

	routes := http.NewServeMux()
	routes.HandleFunc("GET /.well-known/openid-configuration", issuer.discovery)
	routes.HandleFunc("GET /keys", issuer.publicKeys)
	routes.HandleFunc("GET /authorize", issuer.authorize)
	routes.HandleFunc("POST /token", issuer.exchange)
	routes.HandleFunc("OPTIONS /", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	issuer.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		issuer.mu.Lock()
		issuer.requests++
		down := issuer.down
		issuer.mu.Unlock()
		if down {
			http.Error(w, "the issuer is down", http.StatusServiceUnavailable)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	issuer.URL = "http://" + issuer.server.Listener.Addr().String()
	issuer.server.Start()
	return issuer
}

// Close stops the issuer.
func (i *Issuer) Close() { i.server.Close() }

// SetDown makes every request fail, or work again.
func (i *Issuer) SetDown(down bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.down = down
}

// BeforeKeys has f called whenever the published keys have been read and are about to be sent.
func (i *Issuer) BeforeKeys(f func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.beforeKeys = f
}

// Requests counts the requests so far.
func (i *Issuer) Requests() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.requests
}

// Rotate publishes a new key and signs with it from now on.
func (i *Issuer) Rotate() {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	i.mu.Lock()
	defer i.mu.Unlock()
	i.keys = append(i.keys, jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.ES256), Use: "sig"})
}

// Withdraw stops publishing every key but the newest.
func (i *Issuer) Withdraw() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.keys = i.keys[len(i.keys)-1:]
}

// Token returns the user's access token with some claims changed. A nil value removes its claim.
func (i *Issuer) Token(changes Claims) string {
	now := time.Now()
	claims := map[string]any{"iss": i.URL, "aud": Audience, "iat": now.Unix(), "exp": now.Add(time.Hour).Unix()}
	maps.Copy(claims, i.user)
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })

	i.mu.Lock()
	defer i.mu.Unlock()
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.keys[len(i.keys)-1]}, nil))
	return must(jwt.Signed(signer).Claims(claims).Serialize())
}

func (i *Issuer) discovery(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, map[string]any{
		"issuer":                                i.URL,
		"authorization_endpoint":                i.URL + "/authorize",
		"token_endpoint":                        i.URL + "/token",
		"jwks_uri":                              i.URL + "/keys",
		"response_types_supported":              []string{"code"},
		"subject_types_supported":               []string{"public"},
		"code_challenge_methods_supported":      []string{"S256"},
		"id_token_signing_alg_values_supported": []jose.SignatureAlgorithm{jose.ES256},
	})
}

func (i *Issuer) publicKeys(w http.ResponseWriter, _ *http.Request) {
	var set jose.JSONWebKeySet
	i.mu.Lock()
	for _, key := range i.keys {
		set.Keys = append(set.Keys, key.Public())
	}
	before := i.beforeKeys
	i.mu.Unlock()
	before()
	reply(w, http.StatusOK, set)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has gone
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
