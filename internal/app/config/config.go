// Package config reads the config file and the enum mapping.
package config

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/listen"
	"github.com/rungraph/rungraph/internal/kernel/auth"
)

const (
	// DefaultData is the data directory when none is given.
	DefaultData = ".rungraph"
	// DefaultEnums, in place of a file, says that an attached database holds our own codes.
	DefaultEnums = "default"
)

// Config is the config file. Start from Default.
type Config struct {
	Listen      string `yaml:"listen"`
	AdminListen string `yaml:"admin_listen"`
	// Data is empty unless it was given; see DataDir.
	Data   string `yaml:"data"`
	DB     string `yaml:"db"`
	Attach bool   `yaml:"attach"`
	Enums  string `yaml:"enums"`
	// ExtraSubgraphs is a supergraph.yaml whose subgraphs join our own.
	ExtraSubgraphs string `yaml:"extra_subgraphs"`
	// GatewayURL is where a subgraph that runs by itself asks the others.
	GatewayURL string `yaml:"gateway_url"`
	// PublicURL is where people reach the dashboard, for the links that they are sent.
	PublicURL string `yaml:"public_url"`

	Log      Log            `yaml:"log"`
	Auth     Auth           `yaml:"auth"`
	Secrets  Secrets        `yaml:"secrets"`
	Server   listen.Config  `yaml:"server"`
	Pool     Pool           `yaml:"pool"`
	Purge    Purge          `yaml:"purge"`
	Services Services       `yaml:"services"`
	Gateway  gateway.Config `yaml:",inline"`
}

// Log is the `log` section.
type Log struct {
	Format string `yaml:"format"`
	Level  string `yaml:"level"`
}

// Auth is the `auth` section.
type Auth struct {
	LocalKey bool `yaml:"local_key"`
	// KeyFile replaces the key file of the data directory.
	KeyFile string        `yaml:"key_file"`
	Issuers []auth.Issuer `yaml:"issuers"`
}

// Secrets is the `secrets` section.
type Secrets struct {
	KeyFile string `yaml:"key_file"`
}

// Pool is the `pool` section. It holds for each database; zero leaves the store's default.
type Pool struct {
	MaxConnections     int           `yaml:"max_connections"`
	ConnectionLifetime time.Duration `yaml:"connection_lifetime"`
}

// Purge is the `purge` section.
type Purge struct {
	// Every is the pause between a server's own purges. With zero it makes none.
	Every time.Duration `yaml:"every"`
}

// Default returns the settings in force when none is given, for a program with the named services.
func Default(services []string) *Config {
	sections := Services{}
	for _, name := range services {
		sections[name] = &Service{}
	}
	return &Config{
		Services: sections,
		Listen:   "127.0.0.1:4000",
		Log:      Log{Format: "text", Level: "info"},
		Auth:     Auth{LocalKey: true},
		Server:   listen.DefaultConfig(),
		Gateway:  gateway.DefaultConfig(),
	}
}

// Read sets what the file at path sets. Paths in the file are relative to the file.
func (c *Config) Read(path string) error {
	if err := ReadFile(path, c); err != nil {
		return err
	}

	paths := []*string{&c.Data, &c.ExtraSubgraphs, &c.Auth.KeyFile, &c.Secrets.KeyFile}
	if !strings.EqualFold(c.Enums, DefaultEnums) {
		paths = append(paths, &c.Enums)
	}
	for i := range c.Gateway.TrustedDocuments.Manifests {
		paths = append(paths, &c.Gateway.TrustedDocuments.Manifests[i])
	}
	for _, file := range paths {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return nil
}

// DataDir returns the directory of the SQLite files and the local key.
func (c *Config) DataDir() string { return cmp.Or(c.Data, DefaultData) }

// KeyPath returns the path of the local key file.
func (c *Config) KeyPath() string {
	return cmp.Or(c.Auth.KeyFile, filepath.Join(c.DataDir(), auth.KeyFileName))
}

// Secret returns what the deployment's processes share: by default the local key file, even if its tokens are off.
func (c *Config) Secret() auth.Secret { return auth.Secret(cmp.Or(c.Secrets.KeyFile, c.KeyPath())) }

// CheckAddresses reports an address that cannot work.
func (c *Config) CheckAddresses() error {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf("--listen is %q, and must be HOST:PORT, such as 127.0.0.1:4000 or :4000", c.Listen)
	}
	if _, _, err := net.SplitHostPort(c.AdminListen); err != nil && c.AdminListen != "" {
		return fmt.Errorf("--admin-listen is %q, and must be HOST:PORT, such as 127.0.0.1:9090", c.AdminListen)
	}
	for _, setting := range [][3]string{{"gateway_url", c.GatewayURL, "http://gateway.internal:4000/graphql"}, {"public_url", c.PublicURL, "https://rungraph.example.com"}} {
		if at, err := url.Parse(setting[1]); setting[1] != "" && (err != nil || at.Host == "" || (at.Scheme != "http" && at.Scheme != "https")) {
			return fmt.Errorf("%s must be a URL, such as %s", setting[0], setting[2])
		}
	}
	return nil
}

// Services is the `services` section. It has an entry for each service before the file is read.
type Services map[string]*Service

func (s Services) fields() map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for name, section := range s {
		fields[name] = reflect.ValueOf(section)
	}
	return fields
}

// Service is one service's part of the `services` section.
type Service struct {
	// DB replaces Config.DB for this service.
	DB string

	document *document
	node     ast.Node
	setting  string
}

// keep reads db, and leaves the other keys for Settings, since only the service knows them.
func (s *Service) keep(d *document, node ast.Node, setting string) error {
	s.document, s.node, s.setting = d, node, setting
	entries, err := d.entries(node, setting)
	for _, entry := range entries {
		if fold(entry.name) == "db" {
			s.DB, err = d.text(entry.value, child(setting, "db"))
		}
	}
	return err
}

// Settings decodes the section over the defaults in a struct with yaml tags.
func (s *Service) Settings(into any) error {
	if s.node == nil {
		return nil
	}
	fields := fieldsOf(reflect.ValueOf(into).Elem())
	fields["db"] = reflect.ValueOf(&s.DB).Elem()
	return s.document.decodeFields(s.node, fields, s.setting)
}
