package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func (p *program) tokenCommand() *cobra.Command {
	var identity wire.Identity
	ttl := durationFlag(time.Hour)
	command := &cobra.Command{
		Use:     "token --tenant T --subject S --role R",
		Short:   "Print a token signed with the local key, which is created if there is none",
		Example: "  rungraph token --tenant acme --subject release-bot --role agent --role deployer",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			switch {
			case !p.config.Auth.LocalKey:
				return errors.New("auth.local_key is false, so no server with this config would accept the token")
			case len(identity.Roles) == 0:
				return fmt.Errorf("--role is required; the roles are %s", strings.Join(auth.Roles(), ", "))
			case time.Duration(ttl) < time.Second:
				return errors.New("--ttl must be 1s or more")
			}
			for i, role := range identity.Roles {
				identity.Roles[i] = strings.ToLower(strings.TrimSpace(role))
			}
			// A token's expiry is in whole seconds, and it must last at least as long as was asked.
			identity.Expires = time.Now().Add(time.Duration(ttl)).Add(time.Second - 1)
			if err := auth.EnsureKey(p.config.KeyPath()); err != nil {
				return err
			}
			token, err := auth.Sign(p.config.KeyPath(), identity)
			if err != nil {
				return err
			}
			return p.printf("%s\n", token)
		},
	}
	flags := command.Flags()
	flags.StringVar(&identity.Tenant, "tenant", "", "the tenant's `ID`")
	flags.StringVar(&identity.Subject, "subject", "", "the `NAME` that history records")
	flags.StringSliceVar(&identity.Roles, "role", nil, "a `ROLE`, of "+strings.Join(auth.Roles(), ", ")+"; repeats")
	flags.StringSliceVar(&identity.Scopes, "scope", nil, "a `SCOPE` that tools can require; repeats")
	flags.StringArrayVar(&identity.Projects, "project", nil, "confine the token to a `PROJECT`; repeats")
	flags.Var(&ttl, "ttl", "how long the token lasts")
	requireFlags(command, "tenant", "subject")
	return command
}

// authenticator creates the data directory's key if it is needed and absent. A key file that was
// named is never created: replicas that each made their own would refuse each other's tokens.
func (p *program) authenticator(requireRole bool) (wire.Authenticator, error) {
	settings := p.config.Auth
	options := auth.Options{Issuers: settings.Issuers, Secret: p.config.Secret(), RequireRole: requireRole, Logger: p.log}
	if named := p.config.Secrets.KeyFile; named != "" {
		if _, err := options.Secret.Keys(auth.ServiceTokens); errors.Is(err, auth.ErrNoSecret) {
			return nil, fmt.Errorf("secrets.key_file: there is no file %s; make one with `openssl rand -base64 32`", named)
		} else if err != nil {
			return nil, fmt.Errorf("secrets.key_file: %w", err)
		}
	}
	if settings.LocalKey {
		options.LocalKey = p.config.KeyPath()
	}
	if settings.LocalKey && settings.KeyFile == "" {
		if err := auth.EnsureKey(options.LocalKey); err != nil {
			return nil, err
		}
	}
	return auth.New(options)
}
