package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/manifest"
)

// Config is what a config file can set. Start from DefaultConfig.
type Config struct {
	Limits Limits `yaml:"limits"`
	CORS   CORS   `yaml:"cors"`
	// ForwardHeaders names the client's headers that subgraphs get.
	ForwardHeaders []string `yaml:"forward_headers"`
	// SubgraphDefaults holds for each subgraph, apart from what its entry in Subgraphs sets.
	SubgraphDefaults FetchPolicy               `yaml:"subgraph_defaults"`
	Subgraphs        map[string]SubgraphConfig `yaml:"subgraphs"`
	PersistedQueries PersistedQueries          `yaml:"persisted_queries"`
	TrustedDocuments TrustedDocuments          `yaml:"trusted_documents"`
	// Compression gzips large responses for the clients that accept it.
	Compression   bool `yaml:"compression"`
	Introspection bool `yaml:"introspection"`
	// ExposePlans lets a request ask for its query plan and timings.
	ExposePlans bool `yaml:"expose_plans"`

	Cost Cost `yaml:"cost"`
	// Policies decides @policy, and OverrideLabels the custom labels of @override. Each maps a name to a
	// CEL expression over Identity.Claims. A name that is missing is false.
	Policies       map[string]string `yaml:"policies"`
	OverrideLabels map[string]string `yaml:"override_labels"`
}

// Cost limits the estimated cost of an operation.
type Cost struct {
	// Mode is "off", which is the default, "measure" or "enforce".
	Mode string `yaml:"mode"`
	Max  int    `yaml:"max"`
	// ListSize is assumed of a list without @listSize. It is 10 when it is 0.
	ListSize int `yaml:"list_size"`
}

func (c Cost) check() error {
	switch {
	case !slices.Contains([]string{"", "off", "measure", "enforce"}, c.Mode):
		return fmt.Errorf("cost.mode is %q, and must be off, measure or enforce", c.Mode)
	case c.Max < 0 || c.ListSize < 0:
		return errors.New("cost.max and cost.list_size cannot be negative")
	case c.Mode == "enforce" && c.Max == 0:
		return errors.New("cost.mode is enforce, so cost.max must be above 0")
	case c.Mode == "" && c.Max > 0:
		return errors.New("cost.max does nothing without cost.mode: set that to measure, enforce or off")
	}
	return nil
}

func (c Cost) settings() router.Cost {
	return router.Cost{Measure: c.Mode == "measure" || c.Mode == "enforce", Enforce: c.Mode == "enforce", Max: c.Max, ListSize: cmp.Or(c.ListSize, 10)}
}

// CORS says which other origins' pages may call the gateway, over HTTP and WebSocket.
type CORS struct {
	// Origins holds entries such as "https://app.example.com", "https://*.example.com" or "*".
	Origins []string `yaml:"origins"`
	// Credentials lets those pages send cookies.
	Credentials bool `yaml:"credentials"`
}

// FetchPolicy says how a subgraph is called. A field that is zero or nil takes the default.
type FetchPolicy struct {
	// Timeout bounds one fetch, with its retries.
	Timeout time.Duration `yaml:"timeout"`
	// Retries is how often a query is sent again after an outage. A mutation never is.
	Retries *int `yaml:"retries"`
	// BreakerFailures fetches that fail in a row open the circuit breaker; 0 turns it off.
	BreakerFailures *int `yaml:"breaker_failures"`
	// BreakerCooldown is how often an open breaker lets one fetch through.
	BreakerCooldown time.Duration `yaml:"breaker_cooldown"`
}

// SubgraphConfig holds the settings of one subgraph.
type SubgraphConfig struct {
	// URL replaces the one in the supergraph.
	URL string `yaml:"url"`
	// WebSocketURL is where subscriptions go, if not to the subgraph's URL.
	WebSocketURL string `yaml:"websocket_url"`
	FetchPolicy  `yaml:",inline"`
}

// PersistedQueries configures automatic persisted queries.
type PersistedQueries struct {
	Enabled    bool `yaml:"enabled"`
	CacheBytes int  `yaml:"cache_bytes"`
}

// TrustedDocuments are documents that a client may run by id.
type TrustedDocuments struct {
	// Documents maps ids to documents.
	Documents map[string]string `yaml:"documents"`
	// Manifests names files with more of them, in Apollo's or Relay's format. New reads them.
	Manifests []string `yaml:"manifests"`
	// Required refuses every other document.
	Required bool `yaml:"required"`
}

// DefaultConfig returns the settings in force when none is given.
func DefaultConfig() Config {
	return Config{
		Limits:         limits.Default(),
		ForwardHeaders: []string{"Authorization"},
		SubgraphDefaults: FetchPolicy{
			Timeout:         30 * time.Second,
			Retries:         new(3),
			BreakerFailures: new(5),
			BreakerCooldown: 500 * time.Millisecond,
		},
		PersistedQueries: PersistedQueries{Enabled: true, CacheBytes: 16 << 20},
		Cost:             Cost{ListSize: 10},
		Compression:      true,
		Introspection:    true,
		ExposePlans:      true,
	}
}

// checked returns the config to run with, or an error that names each wrong setting.
func (c Config) checked() (Config, error) {
	if reflect.ValueOf(c).IsZero() {
		return DefaultConfig(), nil
	}
	problems := []error{checkLimits(c.Limits), c.Cost.check(), c.SubgraphDefaults.check("subgraph_defaults")}
	for _, name := range slices.Sorted(maps.Keys(c.Subgraphs)) {
		problems = append(problems, c.Subgraphs[name].check("subgraphs."+name))
	}
	if c.PersistedQueries.Enabled && c.PersistedQueries.CacheBytes <= 0 {
		problems = append(problems, errors.New("persisted_queries.cache_bytes must be above 0"))
	}
	c.SubgraphDefaults = c.SubgraphDefaults.or(DefaultConfig().SubgraphDefaults)
	return c, errors.Join(problems...)
}

func checkLimits(given Limits) error {
	var problems []error
	for field, value := range reflect.ValueOf(given).Fields() {
		// With no queue, a request past tenant_requests is refused at once.
		if n := value.Int(); n < 0 || n == 0 && field.Name != "TenantQueue" {
			problems = append(problems, fmt.Errorf("limits.%s must be above 0", field.Tag.Get("yaml")))
		}
	}
	return errors.Join(problems...)
}

func (p FetchPolicy) check(section string) error {
	var problems []error
	refuse := func(setting string, negative bool) {
		if negative {
			problems = append(problems, fmt.Errorf("%s.%s cannot be negative", section, setting))
		}
	}
	refuse("timeout", p.Timeout < 0)
	refuse("retries", p.Retries != nil && *p.Retries < 0)
	refuse("breaker_failures", p.BreakerFailures != nil && *p.BreakerFailures < 0)
	refuse("breaker_cooldown", p.BreakerCooldown < 0)
	return errors.Join(problems...)
}

func (p FetchPolicy) or(defaults FetchPolicy) FetchPolicy {
	return FetchPolicy{
		Timeout:         cmp.Or(p.Timeout, defaults.Timeout),
		Retries:         cmp.Or(p.Retries, defaults.Retries),
		BreakerFailures: cmp.Or(p.BreakerFailures, defaults.BreakerFailures),
		BreakerCooldown: cmp.Or(p.BreakerCooldown, defaults.BreakerCooldown),
	}
}

// load returns Documents together with those of the manifests.
func (t TrustedDocuments) load() (map[string]string, error) {
	documents := map[string]string{}
	maps.Copy(documents, t.Documents)
	for _, path := range t.Manifests {
		listed, err := manifest.Read(path)
		if err != nil {
			return nil, fmt.Errorf("trusted_documents.manifests: %w", err)
		}
		for id, document := range listed {
			if earlier, ok := documents[id]; ok && earlier != document {
				return nil, fmt.Errorf("trusted_documents.manifests: %s gives the id %q to a second document", path, id)
			}
			documents[id] = document
		}
	}
	if t.Required && len(documents) == 0 {
		return nil, errors.New("trusted_documents.required is set, but there are no trusted documents, so nothing could run")
	}
	return documents, nil
}
