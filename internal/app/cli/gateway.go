package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/pages"
	"github.com/rungraph/rungraph/internal/kernel/textfile"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/web"
)

// supergraphPoll is how often the gateway looks for a change in its supergraph file.
const supergraphPoll = time.Second

type gatewayFlags struct {
	supergraph  string
	noAuth, web bool
}

func (p *program) gatewayCommand() *cobra.Command {
	var given gatewayFlags
	command := &cobra.Command{
		Use:   "gateway --supergraph FILE",
		Short: "Run the gateway alone, for any Federation supergraph",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			switch strings.ToLower(filepath.Ext(given.supergraph)) {
			case ".yaml", ".yml":
				return fmt.Errorf("--supergraph takes composed SDL; make it with `rungraph compose %s --output supergraph.graphql`", given.supergraph)
			}
			if given.supergraph == "" {
				return errors.New("--supergraph is required; `rungraph compose` prints one")
			}
			// SIGHUP is taken before the address is printed, since by default it would end the process.
			hangups := make(chan os.Signal, 1)
			if p.ownsProcess {
				signal.Notify(hangups, syscall.SIGHUP)
			}
			return p.runServer(command.Context(), "rungraph-gateway", gatewayHeadroom, func(h *host) error {
				return p.buildGateway(h, given, hangups)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&given.supergraph, "supergraph", "", "supergraph SDL `FILE`, read again when it changes or on SIGHUP")
	flags.BoolVar(&given.noAuth, "no-auth", false, "leave authentication to the subgraphs")
	flags.BoolVar(&given.web, "web", false, "serve the dashboard too")
	addVariables(flags)
	return command
}

func (p *program) buildGateway(h *host, given gatewayFlags, hangups <-chan os.Signal) error {
	file := &watchedFile{path: given.supergraph}
	supergraph, err := file.read()
	if err != nil {
		return err
	}
	var authenticate wire.Authenticator
	if !given.noAuth {
		if authenticate, err = p.authenticator(given.web); err != nil {
			return err
		}
	}
	// The dashboard is for our subgraphs, which want a token even when the gateway does not.
	site := pages.Options{Dashboard: given.web, TokenRequired: given.web || !given.noAuth, Issuers: p.config.Auth.Issuers}
	if h.pages, err = pages.Handler(web.Files(), site); err != nil {
		return err
	}
	g, err := gateway.New(supergraph, p.gatewayOptions(authenticate))
	if err != nil {
		return fmt.Errorf("cannot serve %s: %w", file.path, err)
	}
	h.graphql = g
	h.beside = append(h.beside, func(ctx context.Context, _ string) { p.followSupergraph(ctx, g, file, hangups) })
	return nil
}

func (p *program) followSupergraph(ctx context.Context, g *gateway.Gateway, file *watchedFile, hangups <-chan os.Signal) {
	poll := time.NewTicker(supergraphPoll)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangups:
		case <-poll.C:
			if !file.changed() {
				continue
			}
		}
		supergraph, err := file.read()
		if err == nil {
			err = g.Reload(supergraph)
		}
		if err != nil {
			p.log.ErrorContext(ctx, "the supergraph was not reloaded; the last good one is still served", "file", file.path, "error", err)
		} else {
			p.log.InfoContext(ctx, "reloaded the supergraph", "file", file.path)
		}
	}
}

// watchedFile is polled, which unlike notifications also works on network mounts and through the
// symbolic links that Kubernetes swaps.
type watchedFile struct {
	path string
	// last describes the file when it was last read; nil if it was absent.
	last os.FileInfo
}

func (f *watchedFile) read() (string, error) {
	f.last, _ = os.Stat(f.path) // Read reports the same failure
	text, err := textfile.Read(f.path)
	return string(text), err
}

func (f *watchedFile) changed() bool {
	now, err := os.Stat(f.path)
	if err != nil || f.last == nil {
		return (err == nil) != (f.last != nil)
	}
	return !os.SameFile(now, f.last) || now.Size() != f.last.Size() || !now.ModTime().Equal(f.last.ModTime())
}
