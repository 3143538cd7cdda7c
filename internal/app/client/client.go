// Package client is the commands that talk to a server, through its public API alone.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/app/terminal"
)

const (
	defaultURL = "http://127.0.0.1:4000"
	// pollEvery is how often a command that waits asks. It leaves time to act on a stop within 2 s.
	pollEvery = 500 * time.Millisecond
)

// The variables that a run's command is given.
const (
	urlVariable     = "RUNGRAPH_URL"
	tokenVariable   = "RUNGRAPH_TOKEN"
	runVariable     = "RUNGRAPH_RUN_ID"
	attemptVariable = "RUNGRAPH_ATTEMPT_ID"
	fenceVariable   = "RUNGRAPH_FENCING_TOKEN"
)

// Exit is the error of a command that has said all there is to say, and ends with this status.
type Exit int

func (e Exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// call is one use of a command.
type call struct {
	api            *api.Client
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	// out takes results, and log everything else.
	out, log *terminal.Out
}

// Commands returns them all.
func Commands() []*cobra.Command {
	return append([]*cobra.Command{
		runCommand(), proposeCommand(), usageCommand(), shipCommand(), deployCommand(), listCommand(), showCommand(), watchCommand(),
		applyCommand(), exportCommand(), queryCommand(), evidenceCommand(), mcpCommand(), loginCommand(),
	}, decisionCommands()...)
}

// define gives a command its --url, and its work. It takes from least to most arguments, and most may be -1.
func define(command *cobra.Command, least, most int, work func(context.Context, *call) error) *cobra.Command {
	address := command.Flags().String("url", "", "the server's `URL` (default "+defaultURL+") [$"+urlVariable+"]")
	command.PersistentPreRun = func(*cobra.Command, []string) {} // a server's settings are no concern here
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return fmt.Errorf("wrong number of arguments; usage: %s", command.UseLine())
		}
		server, err := serverURL(cmp.Or(*address, variable(urlVariable), defaultURL))
		if err != nil {
			return err
		}
		c := &call{api: &api.Client{URL: server, Token: storedToken(server)}, args: args, stdin: command.InOrStdin(), stdout: command.OutOrStdout(), stderr: command.ErrOrStderr()}
		c.out, c.log = terminal.New(c.stdout), terminal.New(c.stderr)
		if token := variable(tokenVariable); token != "" {
			c.api = c.api.As(token)
		}
		err = cmp.Or(work(command.Context(), c), c.out.Err())
		c.log.Progress("")
		if _, ok := errors.AsType[Exit](err); ok || err == nil {
			return err
		}
		if command.Context().Err() != nil {
			return Exit(130)
		}
		return errors.New(terminal.Clean(err.Error()))
	}
	return command
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func serverURL(text string) (string, error) {
	address, err := url.Parse(text)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "" || address.User != nil || address.RawQuery != "" {
		return "", errors.New("--url or " + urlVariable + " must be an address such as https://rungraph.example.com, with no password or query")
	}
	return strings.TrimSuffix(strings.TrimRight(text, "/"), "/graphql"), nil
}

// patient returns a client that waits out a restart of the server.
func (c *call) patient(client *api.Client) api.Patient {
	return api.Patient{Client: client, Waiting: func(err error) { c.log.Progress("Waiting for the server: " + err.Error()) }}
}

// pause waits until it is time to ask again.
func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pollEvery):
		return nil
	}
}

// short is the part of an id that lists show.
func short(id string) string { return id[max(0, len(id)-8):] }

func words[E ~string](member E) string {
	return strings.ToLower(strings.ReplaceAll(string(member), "_", " "))
}

// with puts a label before a value, if there is one.
func with(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}
