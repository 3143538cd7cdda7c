package issuertest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"time"
)

// grant is an authorization code that has not been exchanged yet.
type grant struct {
	client, redirect, challenge, nonce, scope string
}

// authorize asks no question: it sends the browser straight back with a code.
func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	back, err := url.Parse(query.Get("redirect_uri"))
	if err != nil || back.Host == "" || query.Get("client_id") == "" || query.Get("response_type") != "code" ||
		query.Get("code_challenge_method") != "S256" || query.Get("code_challenge") == "" {
		http.Error(w, "expected client_id, redirect_uri, response_type=code and an S256 code_challenge", http.StatusBadRequest)
		return
	}
	code := rand.Text()
	i.mu.Lock()
	i.grants[code] = grant{
		client: query.Get("client_id"), redirect: query.Get("redirect_uri"),
		challenge: query.Get("code_challenge"), nonce: query.Get("nonce"), scope: query.Get("scope"),
	}
	i.mu.Unlock()

	answer := back.Query()
	answer.Set("code", code)
	answer.Set("state", query.Get("state"))
	back.RawQuery = answer.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

func (i *Issuer) exchange(w http.ResponseWriter, r *http.Request) {
	code := r.PostFormValue("code")
	i.mu.Lock()
	granted, ok := i.grants[code]
	delete(i.grants, code)
	i.mu.Unlock()

	proof := sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
	if !ok || r.PostFormValue("grant_type") != "authorization_code" ||
		r.PostFormValue("client_id") != granted.client || r.PostFormValue("redirect_uri") != granted.redirect ||
		base64.RawURLEncoding.EncodeToString(proof[:]) != granted.challenge {
		reply(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	identity := Claims{"aud": granted.client}
	if granted.nonce != "" {
		identity["nonce"] = granted.nonce
	}
	reply(w, http.StatusOK, map[string]any{
		"token_type":   "Bearer",
		"expires_in":   int(time.Hour.Seconds()),
		"scope":        granted.scope,
		"access_token": i.Token(Claims{"scope": granted.scope}),
		"id_token":     i.Token(identity),
	})
}
