package issuertest_test

import (
	"net/http"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/rungraph/rungraph/internal/testkit/issuertest"
)

func TestCodeFlowWithPKCE(t *testing.T) {
	issuer := issuertest.Start(issuertest.Claims{"sub": "oncall-1"})
	defer issuer.Close()
	provider, err := oidc.NewProvider(t.Context(), issuer.URL)
	if err != nil {
		t.Fatal(err)
	}
	client := oauth2.Config{ClientID: "pages", Endpoint: provider.Endpoint(), RedirectURL: issuer.URL + "/back"}
	client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	verifier := oauth2.GenerateVerifier()
	code := func() string {
		response, err := http.Get(client.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier)))
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		return response.Request.URL.Query().Get("code")
	}

	if _, err := client.Exchange(t.Context(), code(), oauth2.VerifierOption("another")); err == nil {
		t.Error("a wrong verifier was accepted")
	}
	token, err := client.Exchange(t.Context(), code(), oauth2.VerifierOption(verifier))
	if err != nil {
		t.Fatal(err)
	}
	access, err := provider.Verifier(&oidc.Config{ClientID: issuertest.Audience}).Verify(t.Context(), token.AccessToken)
	if err != nil || access.Subject != "oncall-1" {
		t.Errorf("access token = %+v, %v", access, err)
	}
}
