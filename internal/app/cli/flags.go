package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rungraph/rungraph/internal/app/config"
	"github.com/rungraph/rungraph/internal/kernel/telemetry"
)

// variableKey annotates a flag with the environment variable that can set it.
const variableKey = "variable"

func (p *program) addCommonFlags(flags *pflag.FlagSet) {
	c := p.config
	flags.StringVar(&p.configPath, "config", "", "YAML config `FILE`")
	flags.StringVar(&c.Listen, "listen", c.Listen, "`HOST:PORT` to serve on; port 0 takes a free one")
	flags.StringVar(&c.AdminListen, "admin-listen", "", "`HOST:PORT` for /metrics and pprof, which are otherwise off")
	flags.StringVar(&c.Data, "data", "", "`DIR` of the SQLite files and the local key (default ./"+config.DefaultData+")")
	flags.StringVar(&c.DB, "db", "", "postgres:// or sqlserver:// `URL`, in place of the SQLite files")
	flags.BoolVar(&c.Attach, "attach", false, "only read, from another application's database; needs --enums")
	flags.StringVar(&c.Enums, "enums", "", "`FILE` that maps the codes of a database to attach or adopt, or \"default\" for rungraph's own")
	flags.StringVar(&c.Auth.KeyFile, "key-file", "", "local key `FILE`, in place of the data directory's")
	flags.Var((*durationFlag)(&c.Server.DrainDelay), "drain-delay", "how long to go on serving after SIGTERM, with /readyz failing")
	flags.Var((*durationFlag)(&c.Server.DrainTimeout), "drain-timeout", "how long requests then get to finish")
	flags.StringVar(&c.Log.Format, "log-format", c.Log.Format, "text or json")
	flags.StringVar(&c.Log.Level, "log-level", c.Log.Level, "debug, info, warn or error")
	addVariables(flags)
}

// addVariables gives each of the flags a RUNGRAPH_* variable.
func addVariables(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "RUNGRAPH_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		flag.Annotations = map[string][]string{variableKey: {variable}}
		flag.Usage += " [$" + variable + "]"
	})
}

// configure settles each setting: a flag wins over its variable, and that over the config file.
func (p *program) configure(command *cobra.Command) error {
	overrides, err := readOverrides(command.Flags())
	if err != nil {
		return err
	}
	if p.configPath != "" {
		// The flags point into the config, so they are set again once the file has been read over them.
		if err := p.config.Read(p.configPath); err != nil {
			return err
		}
		for flag, value := range overrides {
			if err := flag.Value.Set(value); err != nil {
				return err
			}
		}
	}
	p.log, err = telemetry.NewLogger(p.stderr, p.config.Log.Format, p.config.Log.Level)
	return err
}

// readOverrides sets flags from their variables, and returns the values that came by either way.
func readOverrides(flags *pflag.FlagSet) (overrides map[*pflag.Flag]string, err error) {
	overrides = map[*pflag.Flag]string{}
	flags.VisitAll(func(flag *pflag.Flag) {
		variables := flag.Annotations[variableKey]
		if len(variables) == 0 || err != nil {
			return
		}
		if !flag.Changed {
			value := strings.TrimSpace(os.Getenv(variables[0]))
			if value == "" {
				return
			}
			if err = setFromVariable(flag, value); err != nil {
				err = fmt.Errorf("%s: %w", variables[0], err)
			}
		}
		overrides[flag] = flag.Value.String()
	})
	return overrides, err
}

func setFromVariable(flag *pflag.Flag, value string) error {
	if flag.Value.Type() == "bool" {
		on, err := config.ParseBool(value)
		if err != nil {
			return err
		}
		value = strconv.FormatBool(on)
	}
	return flag.Value.Set(value)
}

// durationFlag reads a duration as the config file does.
type durationFlag time.Duration

func (d *durationFlag) Set(text string) error {
	duration, err := config.ParseDuration(text)
	*d = durationFlag(duration)
	return err
}

func (d *durationFlag) String() string { return time.Duration(*d).String() }

func (d *durationFlag) Type() string { return "DURATION" }

func requireFlags(command *cobra.Command, names ...string) {
	for _, name := range names {
		if err := command.MarkFlagRequired(name); err != nil {
			panic(err) // only for a flag that was never defined
		}
	}
}
