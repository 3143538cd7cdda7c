package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/app/config"
)

// change is one entry's difference from the server.
type change struct {
	name, at string
	// was and wanted are the entry's lines of YAML, and nil for one that is absent.
	was, wanted []string
	send        func(dryRun bool) error
}

func applyCommand() *cobra.Command {
	var file string
	var dryRun, prune bool
	command := define(&cobra.Command{
		Use:     "apply -f FILE",
		Short:   "Bring the worker pools, quotas, gates, rules and channels in line with a YAML file",
		Example: "  rungraph apply -f platform.yaml --dry-run",
	}, 0, 0, func(ctx context.Context, c *call) error {
		if file == "" {
			return errors.New("give the file with -f; `rungraph export` prints one to begin with")
		}
		var wanted platform
		if err := config.ReadFile(file, &wanted); err != nil {
			return err
		}
		now, err := c.current(ctx)
		if err != nil {
			return err
		}
		changes, err := c.changes(ctx, now, wanted, prune)
		if err != nil {
			return fmt.Errorf("%w; nothing was changed", err)
		}
		return c.apply(changes, dryRun)
	})
	command.Flags().StringVarP(&file, "file", "f", "", "the YAML `FILE`")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "check the file and print the difference, but change nothing")
	command.Flags().BoolVar(&prune, "prune", false, "in each section that the file has, remove what it lacks; a pool is retired for good")
	return command
}

// apply has the server check every change before it makes the first.
func (c *call) apply(changes []change, dryRun bool) error {
	for _, ch := range changes {
		if err := ch.send(true); err != nil {
			return fmt.Errorf("%s: %s: %w; nothing was changed", cmp.Or(ch.at, "--prune"), ch.name, err)
		}
	}
	for _, ch := range changes {
		if !dryRun {
			if err := ch.send(false); err != nil {
				return fmt.Errorf("%s: %w; the changes above were made, and apply can be run again", ch.name, err)
			}
		}
		c.printChange(ch)
	}
	if len(changes) == 0 {
		c.out.Line("Nothing to change.")
	}
	return nil
}

func (c *call) printChange(ch change) {
	switch {
	case ch.was == nil:
		c.out.Line("+ %s", ch.name)
	case ch.wanted == nil:
		c.out.Line("- %s", ch.name)
	default:
		c.out.Line("~ %s", ch.name)
		for _, line := range ch.was {
			if !slices.Contains(ch.wanted, line) {
				c.out.Line("    - %s", line)
			}
		}
		for _, line := range ch.wanted {
			if !slices.Contains(ch.was, line) {
				c.out.Line("    + %s", line)
			}
		}
	}
}

// section is how one kind of entry is compared and sent. In send, was or wanted is nil for an entry that is absent.
type section[Entry any] struct {
	describe func(Entry) (name, at string, settings any)
	send     func(was, wanted *Entry, dryRun bool) error
}

func (s section[Entry]) changes(now, file []Entry, prune bool) (changes []change, _ error) {
	was, named := map[string]*Entry{}, map[string]string{}
	lines := func(e *Entry) []string {
		if e == nil {
			return nil
		}
		_, _, settings := s.describe(*e)
		text, _ := yaml.Marshal(settings) // these types always can be
		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
	add := func(name, at string, wanted *Entry) {
		if before, after := lines(was[name]), lines(wanted); !slices.Equal(before, after) {
			changes = append(changes, change{name, at, before, after, func(dryRun bool) error { return s.send(was[name], wanted, dryRun) }})
		}
	}
	for _, e := range now {
		name, _, _ := s.describe(e)
		was[name] = &e
	}
	for _, e := range file {
		name, at, _ := s.describe(e)
		if at == "" {
			return nil, errors.New("the file has an empty entry: a - with nothing after it")
		}
		if first, twice := named[name]; twice {
			return nil, fmt.Errorf("%s: %s is also at %s", at, name, first)
		}
		named[name] = at
		add(name, at, &e)
	}
	for _, e := range now {
		if name, _, _ := s.describe(e); prune && file != nil && named[name] == "" {
			add(name, "", nil)
		}
	}
	return changes, nil
}

func (c *call) changes(ctx context.Context, now, file platform, prune bool) ([]change, error) {
	for _, e := range file.Pools {
		if slices.ContainsFunc(now.Pools, func(was poolEntry) bool { return was.ID == e.ID && was.retired() }) {
			return nil, fmt.Errorf("%s: the pool %s is retired, which is for good", e.At, e.ID)
		}
	}
	for i := range file.Pools {
		p := &file.Pools[i]
		p.Kind, p.SecurityBoundary = cmp.Or(p.Kind, "AGENT"), cmp.Or(p.SecurityBoundary, "tenant")
		p.Region, p.NodeProfile = cmp.Or(p.Region, "default"), cmp.Or(p.NodeProfile, "default")
	}
	poolChanges, poolErr := section[poolEntry]{
		func(e poolEntry) (string, string, any) { return "pool " + e.ID, e.At, e.Pool },
		func(was, wanted *poolEntry, dryRun bool) error { return c.sendPool(ctx, was, wanted, dryRun) },
	}.changes(slices.DeleteFunc(now.Pools, poolEntry.retired), file.Pools, prune)

	quotaChanges, quotaErr := section[quotaEntry]{
		func(e quotaEntry) (string, string, any) {
			return "quota of " + cmp.Or(with("project", e.Project), "the tenant"), e.At, e.Quota
		},
		func(was, wanted *quotaEntry, dryRun bool) (err error) {
			if wanted != nil {
				_, err = api.SetQuota(ctx, c.api, wanted.Quota, dryRun)
			} else if !dryRun {
				_, err = api.DeleteQuota(ctx, c.api, was.id)
			}
			return err
		},
	}.changes(now.Quotas, file.Quotas, prune)

	for _, e := range file.Products { // a product with no gates is not stored
		if len(e.Gates) == 0 && !slices.ContainsFunc(now.Products, func(was productEntry) bool { return was.ID == e.ID }) {
			now.Products = append(now.Products, e)
		}
	}
	gateChanges, gateErr := section[productEntry]{
		func(e productEntry) (string, string, any) { return "gates of " + e.ID, e.At, e.kinds() },
		func(was, wanted *productEntry, dryRun bool) error {
			_, err := api.SetGates(ctx, c.api, cmp.Or(wanted, was).ID, cmp.Or(wanted, &productEntry{}).kinds(), dryRun)
			return err
		},
	}.changes(now.Products, file.Products, prune)

	ruleChanges, ruleErr := section[ruleEntry]{
		func(e ruleEntry) (string, string, any) { return "rule " + e.Name, e.At, e.Rule },
		func(was, wanted *ruleEntry, dryRun bool) (err error) {
			if wanted != nil && (wanted.Effect == "" || wanted.Tools == nil) {
				return errors.New("tools and effect are required")
			} else if wanted != nil {
				_, err = api.SetRule(ctx, c.api, wanted.Rule, dryRun)
			} else if !dryRun {
				_, err = api.DeleteRule(ctx, c.api, was.Name)
			}
			return err
		},
	}.changes(now.Rules, file.Rules, prune)
	channelChanges, channelErr := c.channelChanges(ctx, now.Channels, file.Channels, prune)
	return slices.Concat(poolChanges, quotaChanges, gateChanges, ruleChanges, channelChanges), cmp.Or(poolErr, quotaErr, gateErr, ruleErr, channelErr)
}

// kinds returns each gate once, in the schema's order.
func (e productEntry) kinds() []api.RolloutGateKind {
	return slices.DeleteFunc(slices.Clone(api.AllRolloutGateKind), func(kind api.RolloutGateKind) bool { return !slices.Contains(e.Gates, api.Gate(kind)) })
}

func (c *call) sendPool(ctx context.Context, was, wanted *poolEntry, dryRun bool) (err error) {
	switch {
	case wanted == nil && dryRun:
		for _, action := range was.stored.AvailableActions {
			if action.Mutation == "workerPoolRetire" && !action.Enabled {
				return errors.New(action.DisabledReason)
			}
		}
	case wanted == nil:
		_, err = api.RetirePool(ctx, c.api, was.ID)
	case wanted.NodeCPU == "" || wanted.NodeMemoryGb == "":
		return errors.New("node_cpu and node_memory_gb are required")
	default:
		size := *cmp.Or(wanted.StartSize, &wanted.MaxSize)
		if was != nil {
			size = min(int32(was.stored.CurrentSize), wanted.MaxSize)
		}
		_, err = api.SetPool(ctx, c.api, api.SizedPool{Pool: wanted.Pool, CurrentSize: size}, dryRun)
	}
	return err
}
