// Package cli is the program's commands.
package cli

import (
	"context"
	"fmt"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"errors"
	"strings"

	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/app/client"
	"github.com/rungraph/rungraph/internal/app/config"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/peers"
)

// program is one run of a command.
type program struct {
	stdout, stderr io.Writer
	services       []service.Service
	// ownsProcess permits settings that affect the whole process, such as the garbage collector's.
	ownsProcess bool

	configPath string
	config     *config.Config
	log        *slog.Logger
	// toGateway is how the services ask each other. It is nil if they cannot.
	toGateway peers.Transport
	// authenticate and publicURL are set while a server starts.
	authenticate wire.Authenticator
	publicURL    string
}

// Main runs the process's command line, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	p := &program{stdout: os.Stdout, stderr: os.Stderr, ownsProcess: true}
	if err := p.run(ctx, os.Args[1:]); err != nil {
		if status, ok := errors.AsType[client.Exit](err); ok {
			return int(status)
		}
		_, _ = fmt.Fprintln(os.Stderr, "rungraph:", err)
		return 1
	}
	return 0
}

// Run runs a command, given without the program's name. A server prints its address on the first
// line of stdout once it is ready; when ctx ends it drains and returns nil. Runs share nothing but
// the environment and OpenTelemetry's providers.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	return (&program{stdout: stdout, stderr: stderr}).run(ctx, args)
}

func (p *program) run(ctx context.Context, args []string) error {
	p.services = assembly.All()
	p.config = config.Default(p.serviceNames())

	root := &cobra.Command{
		Use:               "rungraph",
		Short:             "One GraphQL graph over the capacity, compute, tools, pipelines and rollouts of agent runs",
		Example:           "  rungraph demo",
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return p.configure(command) },
	}
	root.SetVersionTemplate("rungraph {{.Version}}\n")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	p.addCommonFlags(root.PersistentFlags())
	root.AddCommand(
		p.demoCommand(), p.serveCommand(), p.subgraphCommand(), p.gatewayCommand(), p.composeCommand(),
		p.migrateCommand(), p.checkCommand(), p.seedCommand(), p.purgeCommand(), p.tokenCommand(), p.versionCommand(),
	)
	for _, command := range root.Commands() {
		command.GroupID = "server"
	}
	root.AddGroup(&cobra.Group{ID: "client", Title: "Commands that talk to a server:"}, &cobra.Group{ID: "server", Title: "Commands that run a server:"})
	for _, command := range client.Commands() {
		command.GroupID = "client"
		command.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ".HasAvailableInheritedFlags", "false", 1)) // those are a server's
		root.AddCommand(command)
	}
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	return root.ExecuteContext(ctx)
}

func (p *program) serviceNames() []string { return namesOf(p.services) }

func namesOf(services []service.Service) []string {
	names := make([]string, len(services))
	for i, s := range services {
		names[i] = s.Name
	}
	return names
}

// arguments checks how many arguments a command got. Unlike cobra's checks it does not repeat
// them, since a stray one is often a database URL.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments; usage: %s", command.UseLine())
		}
		return nil
	}
}

// printf writes to stdout.
func (p *program) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(p.stdout, format, args...)
	return err
}
