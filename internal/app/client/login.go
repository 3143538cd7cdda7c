package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/spf13/cobra"
	"golang.org/x/oauth2"

	"github.com/rungraph/rungraph/internal/app/api"
)

func loginCommand() *cobra.Command {
	var withToken, device bool
	command := define(&cobra.Command{
		Use:     "login",
		Short:   "Sign in by OpenID Connect, and keep the token for the other commands",
		Example: "  rungraph login --url https://rungraph.example.com\n  rungraph token --tenant acme --subject admin-1 --role admin | rungraph login --with-token",
	}, 0, 0, func(ctx context.Context, c *call) (err error) {
		var got credentials
		if withToken {
			var text []byte
			text, err = io.ReadAll(io.LimitReader(c.stdin, 64<<10))
			got.Token = &oauth2.Token{AccessToken: strings.TrimSpace(string(text))}
		} else {
			got, err = c.signIn(ctx, device)
		}
		if err != nil {
			return err
		}
		caller, err := api.Viewer(ctx, c.api.As(got.Token.AccessToken))
		if err != nil {
			return err
		}
		if err := got.save(c.api.URL); err != nil {
			return err
		}
		c.out.Line("Signed in to %s as %s.", caller.Viewer.Tenant, caller.Viewer.Subject)
		if variable(tokenVariable) != "" {
			c.log.Line("%s is set, and wins over this sign-in.", tokenVariable)
		}
		return nil
	})
	command.Flags().BoolVar(&withToken, "with-token", false, "keep a token from standard input instead")
	command.Flags().BoolVar(&device, "device", false, "show a code to enter on another device, for a machine with no browser")
	return command
}

func (c *call) signIn(ctx context.Context, device bool) (got credentials, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 10*time.Minute, errors.New("nobody signed in within 10 minutes"))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.api.URL+"/auth/config", nil)
	if err != nil {
		return got, err
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return got, c.api.Unreachable(ctx, err)
	}
	defer func() { _ = answer.Body.Close() }()
	var settings struct {
		OIDC struct {
			Issuer, ClientID, Audience string
			Scopes                     []string
		}
	}
	if json.NewDecoder(answer.Body).Decode(&settings) != nil || settings.OIDC.Issuer == "" {
		return got, errors.New("the server names no OpenID Connect client; pipe what `rungraph token` prints there into `rungraph login --with-token`")
	}
	provider, err := oidc.NewProvider(ctx, settings.OIDC.Issuer)
	if err != nil {
		return got, fmt.Errorf("the issuer cannot be read: %w", err)
	}
	client := &oauth2.Config{ClientID: settings.OIDC.ClientID, Endpoint: provider.Endpoint(), Scopes: slices.Clone(settings.OIDC.Scopes)}
	client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	got.ClientID, got.TokenURL = client.ClientID, client.Endpoint.TokenURL
	audience := oauth2.SetAuthURLParam("audience", settings.OIDC.Audience)
	if !device {
		got.Token, err = c.byBrowser(ctx, client, audience)
		return got, err
	}
	code, err := client.DeviceAuth(ctx, audience)
	if err != nil {
		return got, fmt.Errorf("the issuer gives no device code (%w); try without --device", err)
	}
	c.log.Line("Open %s and enter %s", code.VerificationURI, code.UserCode)
	got.Token, err = client.DeviceAccessToken(ctx, code)
	return got, err
}

// byBrowser takes an authorization code, with PKCE, on a port of this machine.
func (c *call) byBrowser(ctx context.Context, client *oauth2.Config, audience oauth2.AuthCodeOption) (*oauth2.Token, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	state, verifier, answers := rand.Text(), oauth2.GenerateVerifier(), make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		select {
		case answers <- r.URL.Query():
		default:
		}
		_, _ = io.WriteString(w, "You can go back to the terminal.") // the page may be closed
	})}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	defer func() { _ = server.Close() }()
	client.RedirectURL = "http://" + listener.Addr().String() + "/callback"
	c.log.Line("Open this address in a browser on this machine: %s", client.AuthCodeURL(state, audience, oauth2.S256ChallengeOption(verifier)))
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("the issuer refused: %s %s", answer.Get("error"), answer.Get("error_description"))
		}
		return client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier))
	}
}
