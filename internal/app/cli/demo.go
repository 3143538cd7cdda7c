package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/app/demo"
	"github.com/rungraph/rungraph/internal/app/pages"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
)

const (
	demoRuns     = 300
	demoTokenTTL = 24 * time.Hour
)

var demoTenants = []string{"acme", "globex"}

func (p *program) demoCommand() *cobra.Command {
	var live bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Serve generated history and live activity for the tenants acme and globex, with one-click sign-in, on loopback",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if err := p.checkDemo(command.Flags().Changed("db")); err != nil {
				return err
			}
			// The demo gives its tokens away, so it never signs with a key that a real server uses.
			p.config.Auth.LocalKey, p.config.Auth.KeyFile, p.config.Secrets.KeyFile = true, "", ""
			if p.config.Data == "" {
				if p.config.Data, err = os.MkdirTemp("", "rungraph-demo-"); err != nil {
					return err
				}
				defer func() { err = errors.Join(err, os.RemoveAll(p.config.Data)) }()
			}
			ctx := command.Context()
			return p.runServer(ctx, "rungraph", servicesHeadroom, func(h *host) error { return p.buildDemo(ctx, h, live) })
		},
	}
	command.Flags().BoolVar(&live, "live", true, "simulate a platform's activity; --live=false leaves the history as it is")
	return command
}

func (p *program) checkDemo(dbFlagGiven bool) error {
	c := p.config
	if err := c.CheckAddresses(); err != nil {
		return err
	}
	for _, address := range []string{c.Listen, c.AdminListen} {
		if host, _, _ := net.SplitHostPort(address); address != "" && !auth.IsLoopback(host) {
			return fmt.Errorf("the demo signs in whoever asks, so it listens on loopback only, not on %s; use `rungraph seed` and `rungraph serve`", address)
		}
	}
	inherited := c.DB != "" && !dbFlagGiven
	for _, section := range c.Services {
		inherited = inherited || section.DB != ""
	}
	switch {
	case c.Attach:
		return errors.New("the demo writes to the database, and --attach never does")
	case inherited:
		return errors.New("the demo writes made-up rows, so it takes a database only from the --db flag, not from RUNGRAPH_DB or the config file")
	}
	return nil
}

func (p *program) buildDemo(ctx context.Context, h *host, live bool) error {
	p.allowLoopbackChannels()
	if err := p.buildWhole(ctx, h, pages.Options{DemoTokens: p.demoTokens}); err != nil {
		return err
	}
	// Seeding is short, and half a history would be there for good on the next run.
	if err := seedIfEmpty(context.WithoutCancel(ctx), h.backend); err != nil {
		return err
	}
	h.guard = loopbackHostsOnly
	h.banner = "Open that address for the dashboard, or /graphiql on it for GraphiQL. For a token:\n" +
		fmt.Sprintf("  rungraph token --data %q --tenant acme --subject me --role admin\n", p.config.Data)
	if !live {
		return nil
	}
	site := http.NewServeMux()
	site.Handle("/", h.pages)
	site.HandleFunc("POST "+demo.ReceiverPath, func(http.ResponseWriter, *http.Request) {})
	h.pages = site
	for _, tenant := range demoTenants {
		h.beside = append(h.beside, func(ctx context.Context, url string) {
			(&demo.Platform{URL: url + "/graphql", Tenant: tenant, Sign: p.signForDemo, Log: p.log, Beat: time.Second}).Run(ctx)
		})
	}
	return nil
}

// allowLoopbackChannels makes that the default, since the demo's channel leads to the demo itself.
func (p *program) allowLoopbackChannels() {
	p.services = slices.Clone(p.services)
	for i, s := range p.services {
		if s.Name == "notifications" {
			p.services[i].Open = func(env service.Env) (*service.Instance, error) {
				fromFile := env.Settings
				env.Settings = func(into any) error {
					return errors.Join(yaml.Unmarshal([]byte(`allow_networks: ["127.0.0.0/8", "::1/128"]`), into), fromFile(into))
				}
				return s.Open(env)
			}
		}
	}
}

func (p *program) signForDemo(tenant, subject, role string) (string, error) {
	return auth.Sign(p.config.KeyPath(), wire.Identity{Tenant: tenant, Subject: subject, Roles: []string{role}, Expires: time.Now().Add(demoTokenTTL)})
}

func seedIfEmpty(ctx context.Context, b *backend) error {
	for _, s := range b.services {
		if empty, err := s.db.Empty(ctx); err != nil || !empty {
			return err
		}
	}
	if len(b.services) < len(assembly.All()) {
		return errors.New("the demo runs all subgraphs itself; remove their urls from the config file")
	}
	return assembly.Seed(ctx, b.dbs(), demoRuns, time.Now())
}

func (p *program) demoTokens() ([]pages.DemoToken, error) {
	var tokens []pages.DemoToken
	for _, tenant := range demoTenants {
		token, err := p.signForDemo(tenant, demo.Visitor, "admin")
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, pages.DemoToken{Tenant: tenant, Token: token})
	}
	return tokens, nil
}

// loopbackHostsOnly stops a web page from reaching the demo by pointing its own name at 127.0.0.1.
func loopbackHostsOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !auth.IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "the demo answers only to localhost and loopback addresses", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
