package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/app/config"
)

// channelEntry names the variables that hold its secrets, since its file is kept in git.
type channelEntry struct {
	config.Place `yaml:"-"`
	api.Channel  `yaml:",inline"`
	URLEnv       string `yaml:"url_env,omitempty"`
	KeyEnv       string `yaml:"routing_key_env,omitempty"`
	id           string
	retargeted   bool
}

// channels has none in a deployment that leaves their service out.
func (c *call) channels(ctx context.Context) (entries []channelEntry, _ error) {
	stored, err := api.Channels(ctx, c.api)
	if errors.Is(err, api.ErrNotInGraph) {
		return nil, nil
	}
	for _, s := range stored.NotificationChannels {
		entries = append(entries, channelEntry{Channel: s.Channel, id: s.ID})
	}
	return entries, err
}

func (e channelEntry) input() (api.AddressedChannel, error) {
	for _, name := range []string{e.URLEnv, e.KeyEnv} {
		if name != "" && variable(name) == "" {
			return api.AddressedChannel{}, fmt.Errorf("the variable %.60s is not set", name)
		}
	}
	if e.Kind == "" || e.Topics == nil {
		return api.AddressedChannel{}, errors.New("kind and topics are required")
	}
	return api.AddressedChannel{Channel: e.Channel, URL: variable(e.URLEnv), RoutingKey: variable(e.KeyEnv)}, nil
}

// sendChannel also reports whether the entry gives a stored channel other secrets.
func (c *call) sendChannel(ctx context.Context, was, wanted *channelEntry, dryRun bool) (retargets bool, err error) {
	if wanted == nil {
		if !dryRun {
			_, err = api.DeleteChannel(ctx, c.api, was.id)
		}
		return false, err
	}
	input, err := wanted.input()
	if err != nil {
		return false, err
	}
	var secret string
	if was != nil {
		updated, failure := api.UpdateChannel(ctx, c.api, was.id, input, dryRun)
		secret, retargets, err = updated.NotificationChannelUpdate.Secret, updated.NotificationChannelUpdate.TargetChanged, failure
	} else if wanted.URLEnv == "" && wanted.KeyEnv == "" {
		err = errors.New("a new channel needs url_env or routing_key_env, the name of a variable that holds it")
	} else {
		created, failure := api.CreateChannel(ctx, c.api, input, dryRun)
		secret, err = created.NotificationChannelCreate.Secret, failure
	}
	if secret != "" {
		c.log.Line("The channel %s signs with %s, which is not shown again.", wanted.Name, secret)
	}
	return retargets, err
}

func (c *call) channelChanges(ctx context.Context, now, file []channelEntry, prune bool) (_ []change, err error) {
	for i := range file { // only the server can compare the secrets
		e := &file[i]
		if at := slices.IndexFunc(now, func(was channelEntry) bool { return was.Name == e.Name }); at >= 0 && cmp.Or(e.URLEnv, e.KeyEnv) != "" {
			if e.retargeted, err = c.sendChannel(ctx, &now[at], e, true); err != nil {
				return nil, fmt.Errorf("%s: channel %s: %w", e.At, e.Name, err)
			}
		}
	}
	return section[channelEntry]{
		func(e channelEntry) (string, string, any) {
			e.Topics = slices.Compact(slices.Sorted(slices.Values(e.Topics)))
			return "channel " + e.Name, e.At, struct {
				api.Channel `yaml:",inline"`
				Retargeted  bool `yaml:"another_url_or_key,omitempty"`
			}{e.Channel, e.retargeted}
		},
		func(was, wanted *channelEntry, dryRun bool) error {
			_, err := c.sendChannel(ctx, was, wanted, dryRun)
			return err
		},
	}.changes(now, file, prune)
}
