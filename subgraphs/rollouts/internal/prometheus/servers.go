// Package prometheus measures guards, on the servers that the config file names.
package prometheus

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"
)

const (
	defaultTimeout = 10 * time.Second
	longestTimeout = 2 * time.Minute
)

// Servers gives each tenant's Prometheus.
type Servers map[string]Server

// Server is anything that answers Prometheus's /api/v1/query.
type Server struct {
	// URL may hold a path prefix, and a user and password.
	URL string `yaml:"url"`
	// BearerTokenFile is read for each request, so that the token can rotate.
	BearerTokenFile string            `yaml:"bearer_token_file"`
	Headers         map[string]string `yaml:"headers"`
	Timeout         time.Duration     `yaml:"timeout"`
}

// Check returns what is wrong with the settings. It never repeats a URL, which may hold a password.
func (s Servers) Check() error {
	for _, tenant := range slices.Sorted(maps.Keys(s)) {
		server := s[tenant]
		address, err := url.Parse(server.URL)
		if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "" {
			return fmt.Errorf("prometheus.%s.url must be an http:// or https:// address", tenant)
		}
		if server.Timeout < 0 || server.Timeout > longestTimeout {
			return fmt.Errorf("prometheus.%s.timeout must be between 0 and %s", tenant, longestTimeout)
		}
	}
	return nil
}

// Has reports whether the tenant has a server.
func (s Servers) Has(tenant string) bool {
	_, has := s[tenant]
	return has
}

// Timeout returns the longest that Measure takes for the tenant.
func (s Servers) Timeout(tenant string) time.Duration {
	return cmp.Or(s[tenant].Timeout, defaultTimeout)
}
