// Package door serves the MCP servers of the config file at /mcp/SERVER.
package door

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/textfile"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/mcpproxy"
	"github.com/rungraph/rungraph/internal/service/peers"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// Settings is the door's part of the service's section.
type Settings struct {
	// Servers has each tenant's, by name.
	Servers  map[string]map[string]Server `yaml:"mcp_servers"`
	Sessions int                          `yaml:"mcp_sessions"`
	Idle     time.Duration                `yaml:"mcp_idle"`
	Wait     time.Duration                `yaml:"mcp_wait"`
}

// Defaults returns the settings that hold where the config file is silent.
func Defaults() Settings {
	return Settings{Sessions: 32, Idle: 10 * time.Minute, Wait: mcpproxy.DefaultWait}
}

// Server is a command or an address.
type Server struct {
	Command   []string          `yaml:"command"`
	Env       map[string]string `yaml:"env"`
	URL       string            `yaml:"url"`
	TokenFile string            `yaml:"bearer_token_file"`
}

func (s Server) check() error {
	address, err := url.Parse(s.URL)
	switch {
	case (s.URL == "") == (len(s.Command) == 0):
		return errors.New("give either url or command")
	case s.URL == "" && s.TokenFile != "", s.URL != "" && len(s.Env) > 0:
		return errors.New("bearer_token_file goes with url, and env with command")
	case s.URL != "" && (err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https")):
		return errors.New("url must begin with http:// or https://")
	}
	return nil
}

func (s Server) dial() mcpproxy.Dial {
	if s.URL != "" {
		return mcpproxy.Remote(s.URL, func() (string, error) {
			if s.TokenFile == "" {
				return "", nil
			}
			token, err := textfile.Read(s.TokenFile)
			return strings.TrimSpace(string(token)), err
		})
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range s.Env {
		env = append(env, name+"="+value)
	}
	return mcpproxy.Command(s.Command, env, nil)
}

type door struct {
	Settings
	env      service.Env
	send     peers.Transport
	sessions *mcpproxy.Sessions
}

// Add gives the running service its door.
func Add(instance *service.Instance, env service.Env, settings Settings) error {
	for tenant, servers := range settings.Servers {
		for name, server := range servers {
			if err := server.check(); err != nil {
				return fmt.Errorf("mcp_servers.%s.%s: %w", tenant, name, err)
			}
		}
	}
	if settings.Sessions < 1 || settings.Idle <= 0 || settings.Wait <= 0 {
		return errors.New("mcp_sessions, mcp_idle and mcp_wait must be above 0")
	}
	d := &door{settings, env, peers.InMemory(func() wire.Engine { return instance.Engine }), &mcpproxy.Sessions{Most: settings.Sessions, Idle: settings.Idle}}
	instance.Routes = map[string]http.Handler{"/mcp/{server}": d, "GET " + metadataPath + "/mcp/{server}": http.HandlerFunc(d.describe)}
	if len(settings.Servers) > 0 {
		instance.Jobs = append(instance.Jobs, job.Job{Name: "ending idle MCP sessions", Every: time.Second, Due: job.Always(d.sessions.Sweep)})
		instance.CloseStreams = d.sessions.Shutdown
	}
	return nil
}

// describe tells a client where to sign in, as RFC 9728 has it.
func (d *door) describe(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{ // the client may have gone
		"resource": d.env.PublicURL() + "/mcp/" + url.PathEscape(r.PathValue("server")), "authorization_servers": append([]string{}, d.env.Issuers...),
		"bearer_methods_supported": []string{"header"},
	})
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("server")
	if origin := r.Header.Get("Origin"); origin != "" && origin != d.env.PublicURL() {
		mcpproxy.Refuse(w, http.StatusForbidden, "a page of another origin may not use this")
		return
	}
	identity, err := d.env.Authenticate(r.Context(), r.Header.Get("Authorization"))
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok && refusal.Status != http.StatusUnauthorized {
		mcpproxy.Refuse(w, refusal.Status, err)
		return
	} else if err != nil {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", d.env.PublicURL()+metadataPath+"/mcp/"+url.PathEscape(name)))
		mcpproxy.Refuse(w, http.StatusUnauthorized, err)
		return
	}
	server, known := d.Servers[identity.Tenant][name]
	query := r.URL.Query()
	gate := mcpproxy.Gate{Server: name, Project: query.Get("project"), Run: identity.Run, Attempt: query.Get("attempt"), Fence: query.Get("fence"), URL: d.env.PublicURL(), Wait: d.Wait}
	if identity.Run != "" {
		gate.Project = identity.Projects[0]
	}
	switch {
	case !slices.ContainsFunc(identity.Roles, func(role string) bool { return strings.EqualFold(role, "agent") || strings.EqualFold(role, "admin") }):
		mcpproxy.Refuse(w, http.StatusForbidden, "this needs the agent role")
	case !known:
		mcpproxy.Refuse(w, http.StatusNotFound, fmt.Sprintf("the tenant has no MCP server %.128q; it needs an entry in services.tools.mcp_servers", name))
	case gate.Project == "":
		mcpproxy.Refuse(w, http.StatusBadRequest, "add ?project=P to the address, or use a run's token")
	case identity.Projects != nil && !slices.Contains(identity.Projects, gate.Project):
		mcpproxy.Refuse(w, http.StatusForbidden, "the token is not for that project")
	default:
		d.serve(w, r, *identity, gate, server)
	}
}

func (d *door) serve(w http.ResponseWriter, r *http.Request, identity wire.Identity, gate mcpproxy.Gate, server Server) {
	// Resources and prompts never reach the engine, so it is asked whether it still takes a run's token.
	if identity.Run != "" {
		if _, err := d.as(identity)(r.Context(), `{ viewer { tenant } }`, nil); err != nil {
			mcpproxy.Refuse(w, http.StatusForbidden, err)
			return
		}
	}
	identity.Expires = time.Time{} // each request shows a token, and a refreshed one goes on with the session
	key := graph.EncodeJSON([]any{identity, gate.Server, gate.Project, gate.Attempt, gate.Fence})
	d.sessions.Serve(w, r, mcpproxy.Caller{Tenant: identity.Tenant, Key: string(key), Open: func() (*mcpproxy.Session, error) {
		gate.Ask, gate.Import = d.as(identity), d.as(wire.Identity{Tenant: identity.Tenant, Subject: "mcp:" + gate.Server, Roles: []string{"admin"}})
		return mcpproxy.Open(gate, server.dial())
	}}, d.env.Limits.BodyBytes)
}

// as runs operations on this service.
func (d *door) as(identity wire.Identity) mcpproxy.Graph {
	return func(ctx context.Context, query string, variables map[string]any) (json.RawMessage, error) {
		ctx, cancel := context.WithTimeout(ctx, d.env.Limits.Time)
		defer cancel()
		text, err := d.send(ctx, &wire.Request{Query: query, Variables: json.RawMessage(graph.EncodeJSON(variables)), Identity: &identity})
		var response struct {
			Data   json.RawMessage
			Errors gqlerror.List
		}
		if err = cmp.Or(err, json.Unmarshal(text, &response)); err == nil && len(response.Errors) > 0 {
			err = errors.New(response.Errors[0].Message)
		}
		return response.Data, err
	}
}
