package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/wire"

	"github.com/rungraph/rungraph/internal/app/config"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
)

// backend is some of the services, each on its database.
type backend struct {
	services  []*openService
	databases []*database
}

type openService struct {
	service.Service
	*service.Instance
	db *store.DB
}

// database is a pool and the services that share it. It is named by them, never by its URL.
type database struct {
	*store.Database
	services []*openService
}

func (d *database) name() string {
	names := make([]string, len(d.services))
	for i, s := range d.services {
		names[i] = s.Name
	}
	return strings.Join(names, ",")
}

// databaseURL returns where a service's tables are. If each specified service names a database of its own, the others
// go with the first, since a file would be another on each replica. They do so when attached too, where they have no tables.
func (p *program) databaseURL(name string) string {
	given, first := cmp.Or(p.config.Services[name].DB, p.config.DB), p.services[0].Name
	specified := slices.ContainsFunc(p.services, func(s service.Service) bool { return s.Name == name && s.Specified() })
	if given == "" && !specified && (p.config.Services[first].DB != "" || p.config.Attach) {
		return p.databaseURL(first)
	}
	return cmp.Or(given, "sqlite:"+filepath.Join(p.config.DataDir(), name+".db"))
}

// openOwned opens the databases for a command that writes.
func (p *program) openOwned(ctx context.Context, command string) (*backend, error) {
	if p.config.Attach {
		return nil, fmt.Errorf("%s writes to the database, and --attach never does", command)
	}
	return p.open(ctx, p.services, store.Config{})
}

// open connects the services to their databases, and changes nothing in those. Commands that serve
// nothing open each service too, so that a misspelt key in its section stops them.
func (p *program) open(ctx context.Context, services []service.Service, settings store.Config) (*backend, error) {
	settings.MaxConnections, settings.ConnectionLifetime = p.config.Pool.MaxConnections, p.config.Pool.ConnectionLifetime
	b := &backend{}
	byURL := map[string]*database{}
	for _, s := range services {
		settings.URL = p.databaseURL(s.Name)
		if byURL[settings.URL] == nil {
			pool, err := store.Open(settings)
			if err != nil {
				return nil, errors.Join(fmt.Errorf("the database of %s: %w", s.Name, err), b.close())
			}
			byURL[settings.URL] = &database{Database: pool}
			b.databases = append(b.databases, byURL[settings.URL])
			for _, warning := range pool.Warnings() {
				p.log.WarnContext(ctx, warning, "service", s.Name)
			}
			if err = pool.Ping(ctx); err == nil {
				err = pool.LoadCodes(ctx)
			}
			if err != nil {
				return nil, errors.Join(fmt.Errorf("the database of %s cannot be reached: %w", s.Name, err), b.close())
			}
		}
		d := byURL[settings.URL]
		opened, err := p.openService(s, d.Database)
		if err != nil {
			return nil, errors.Join(err, b.close())
		}
		d.services, b.services = append(d.services, opened), append(b.services, opened)
	}
	return b, nil
}

func (p *program) openService(s service.Service, pool *store.Database) (*openService, error) {
	db, err := pool.Service(s.Name)
	if err != nil {
		return nil, err
	}
	section, asked := p.config.Services[s.Name], false
	var issuers []string
	for _, issuer := range p.config.Auth.Issuers {
		issuers = append(issuers, issuer.URL)
	}
	instance, err := s.Open(service.Env{
		Authenticate: func(ctx context.Context, header string) (*wire.Identity, error) { return p.authenticate(ctx, header) },
		Issuers:      issuers, PublicURL: func() string { return p.publicURL },
		DB: db, Log: p.log.With("service", s.Name), Limits: p.config.Gateway.Limits,
		Peers: peers.New(s.Name, p.toGateway, p.config.Secret()), Secret: p.config.Secret(),
		Settings: func(into any) error {
			asked = true
			return section.Settings(into)
		},
	})
	if err == nil && !asked {
		err = section.Settings(&struct{}{})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return &openService{Service: s, Instance: instance, db: db}, nil
}

func (b *backend) ping(ctx context.Context) error {
	for _, d := range b.databases {
		if err := d.Ping(ctx); err != nil {
			return fmt.Errorf("the database of %s cannot be reached: %w", d.name(), err)
		}
	}
	return nil
}

func (b *backend) close() error {
	var failures []error
	for _, d := range b.databases {
		failures = append(failures, d.Close())
	}
	return errors.Join(failures...)
}

// closeInto is for defer. It adds a failure to close to the function's error.
func (b *backend) closeInto(err *error) { *err = errors.Join(*err, b.close()) }

// migrate returns the services that it changed. It asks every database first, so that one that is
// refused leaves the others as they were.
func (b *backend) migrate(ctx context.Context, to int) (changed []string, err error) {
	if changed, err = b.behind(ctx, to); err != nil {
		return nil, err
	}
	for _, s := range b.services {
		if err := s.db.Migrate(ctx, to); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// behind returns the services that have not reached a version.
func (b *backend) behind(ctx context.Context, to int) (names []string, err error) {
	for _, s := range b.services {
		pending, err := s.db.Pending(ctx, to)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		if len(pending) > 0 {
			names = append(names, s.Name)
		}
	}
	return names, nil
}

func (b *backend) dbs() map[string]*store.DB {
	dbs := map[string]*store.DB{}
	for _, s := range b.services {
		dbs[s.Name] = s.db
	}
	return dbs
}

// openToServe migrates databases of our own, and looks over attached ones.
func (p *program) openToServe(ctx context.Context, services []service.Service) (*backend, error) {
	c := p.config
	switch {
	case c.Attach && c.Enums == "":
		return nil, errors.New("--attach needs --enums, since a guess at the codes would misread every state: " +
			"`rungraph check` prints a file to fill in, and --enums default says that the codes are rungraph's own")
	case !c.Attach && c.Enums != "":
		return nil, errors.New("--enums goes only with --attach or `migrate --adopt`: a database of rungraph's, adopted or not, knows its codes")
	case c.Attach && c.Purge.Every > 0:
		return nil, errors.New("purge.every deletes rows, and --attach never does; remove one of them")
	}
	enums, mapping, err := p.readEnums()
	if err != nil {
		return nil, err
	}
	b, err := p.open(ctx, services, store.Config{Attach: c.Attach, Codes: mapping.Codes})
	if err != nil {
		return nil, err
	}
	if c.Attach {
		err = p.warnOfGaps(ctx, b, enums, mapping.Codes)
	} else {
		var changed []string
		if changed, err = b.migrate(ctx, store.Latest); len(changed) > 0 {
			p.log.InfoContext(ctx, "migrated", "services", strings.Join(changed, ","))
		}
	}
	if err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

// readEnums returns every stored enum, and the codes of --enums, which are nil for our own.
func (p *program) readEnums() ([]store.Enum, store.Mapping, error) {
	rows := map[string][]store.Row{}
	for _, s := range p.services {
		rows[s.Name] = s.Rows
	}
	enums, err := store.Enums(rows)
	if err != nil || p.config.Enums == "" || strings.EqualFold(p.config.Enums, config.DefaultEnums) {
		return enums, store.Mapping{}, err
	}
	mapping, err := config.ReadEnums(p.config.Enums, enums)
	return enums, mapping, err
}

// warnOfGaps stops nothing: the tables and enums that are there are still worth serving.
func (p *program) warnOfGaps(ctx context.Context, b *backend, enums []store.Enum, codes store.Codes) error {
	for _, s := range b.services {
		report, err := s.db.Check(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		for _, problem := range report.Problems {
			p.log.WarnContext(ctx, "some queries will fail; run `rungraph check`", "service", s.Name, "problem", problem)
		}
	}
	unmapped := slices.DeleteFunc(slices.Clone(enums), func(enum store.Enum) bool { return codes == nil || len(codes[enum.Name]) > 0 })
	for _, enum := range unmapped {
		p.log.WarnContext(ctx, "an enum has no mapping, and reads as UNKNOWN", "enum", enum.Name)
	}
	return nil
}
