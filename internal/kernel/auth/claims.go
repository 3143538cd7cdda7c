package auth

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	defaultTenantClaim = "tid"
	defaultRolesClaim  = "roles"
	// clockSkew is how far an issuer's clock may run ahead of ours.
	clockSkew = time.Minute
)

// Roles returns the roles that the services know.
func Roles() []string {
	return []string{"viewer", "agent", "deployer", "operator", "approver", "admin"}
}

func isRole(name string) bool { return slices.Contains(Roles(), strings.ToLower(name)) }

var tenantPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$`)

func checkTenant(tenant string) error {
	if !tenantPattern.MatchString(tenant) {
		return fmt.Errorf("the tenant %.100q is not 1 to 64 letters, digits and . _ : - that begin with a letter or digit", tenant)
	}
	return nil
}

// identify checks the claims of a token whose signature is good.
func (i Issuer) identify(payload []byte, now time.Time) (*wire.Identity, error) {
	var registered jwt.Claims
	var all claims
	if json.Unmarshal(payload, &registered) != nil || json.Unmarshal(payload, &all) != nil {
		return nil, errors.New("one of the token's claims sub, aud, exp, nbf, iat and jti has the wrong type")
	}
	switch {
	case registered.Expiry == nil:
		return nil, errors.New("the token has no expiry (claim exp)")
	case !now.Before(registered.Expiry.Time()):
		return nil, fmt.Errorf("the token expired at %s", registered.Expiry.Time().UTC().Format(time.RFC3339))
	case registered.NotBefore != nil && now.Add(clockSkew).Before(registered.NotBefore.Time()):
		return nil, fmt.Errorf("the token is not valid before %s", registered.NotBefore.Time().UTC().Format(time.RFC3339))
	case !registered.Audience.Contains(i.Audience):
		return nil, fmt.Errorf("the token is for the audience %q, not %q", strings.Join(registered.Audience, ", "), i.Audience)
	}
	subjectClaim := cmp.Or(i.SubjectClaim, "sub")
	var subject string
	if json.Unmarshal(all.find(subjectClaim), &subject) != nil || strings.TrimSpace(subject) == "" {
		return nil, fmt.Errorf("the token has no subject (claim %s)", subjectClaim)
	}
	for _, name := range slices.Sorted(maps.Keys(i.RequireClaims)) {
		if !slices.ContainsFunc(all.values(name), func(value string) bool { return slices.Contains(i.RequireClaims[name], value) }) {
			return nil, fmt.Errorf("the token's claim %s has none of the values that require_claims lists", name)
		}
	}

	tenant, err := i.tenant(all)
	if err != nil {
		return nil, err
	}
	roles, err := i.roles(all)
	if err != nil {
		return nil, err
	}
	scopes, err := all.scopes()
	if err != nil {
		return nil, err
	}
	identity := &wire.Identity{
		Tenant: tenant, Subject: subject, Roles: roles, Scopes: scopes, Expires: registered.Expiry.Time(),
		Service: i.URL == string(ServiceTokens),
	}
	if err := json.Unmarshal(payload, &identity.Claims); err != nil {
		return nil, errors.New("one of the token's claims is a number that is too large")
	}
	if i.URL == string(RunTokens) && json.Unmarshal(all["run"], &identity.Run) != nil {
		return nil, errors.New("the token names no run (claim run)")
	}
	if identity.Projects, err = i.projects(all); err != nil {
		return nil, err
	}
	return identity, nil
}

// mostProjects keeps the test of a token's projects within one statement.
const mostProjects = 200

// projects is nil for a token that is not confined. An empty list confines it to no project.
func (i Issuer) projects(all claims) ([]string, error) {
	if i.ProjectsClaim == "" || all.find(i.ProjectsClaim) == nil {
		return nil, nil
	}
	projects, err := all.strings(i.ProjectsClaim)
	if len(projects) > mostProjects {
		return nil, fmt.Errorf("the token names %d projects (claim %s), and may name at most %d", len(projects), i.ProjectsClaim, mostProjects)
	}
	return append([]string{}, projects...), err
}

func (i Issuer) roles(all claims) (roles []string, _ error) {
	// A lone string is one role, never a list: the group "site admin" must not grant admin.
	values, err := all.strings(cmp.Or(i.RolesClaim, defaultRolesClaim))
	if i.RoleMap == nil {
		return values, err
	}
	for _, value := range values {
		roles = append(roles, i.RoleMap[value]...)
	}
	slices.Sort(roles)
	return slices.Compact(roles), err
}

func (i Issuer) tenant(all claims) (string, error) {
	if i.Tenant != "" {
		return i.Tenant, nil
	}
	name := cmp.Or(i.TenantClaim, defaultTenantClaim)
	tenants, err := all.strings(name)
	// Keycloak's organization can be an object, with a member for each.
	if organizations := (claims{}); err != nil && json.Unmarshal(all.find(name), &organizations) == nil {
		tenants, err = slices.Collect(maps.Keys(organizations)), nil
	}
	if i.TenantMap != nil && len(tenants) > 0 {
		mapped := map[string]bool{}
		for _, value := range tenants {
			if tenant := i.TenantMap[value]; tenant != "" {
				mapped[tenant] = true
			}
		}
		if len(mapped) == 0 {
			return "", fmt.Errorf("the token's claim %s is %.100q, which tenant_map does not list", name, strings.Join(tenants, ", "))
		}
		tenants = slices.Collect(maps.Keys(mapped))
	}
	switch {
	case err != nil:
		return "", err
	case len(tenants) == 0:
		return "", fmt.Errorf("the token has no tenant (claim %s)", name)
	case len(tenants) > 1:
		return "", fmt.Errorf("the token names %d tenants (claim %s), and must name one", len(tenants), name)
	}
	return tenants[0], checkTenant(tenants[0])
}

type claims map[string]json.RawMessage

// find follows a dotted path. A name may itself hold dots, as namespaced claims do.
func (c claims) find(path string) json.RawMessage {
	if value, ok := c[path]; ok {
		return value
	}
	for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path[:dot], '.') {
		var inner claims
		if json.Unmarshal(c[path[:dot]], &inner) == nil {
			if value := inner.find(path[dot+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}

// strings reads a claim that is a string, a list of strings or absent.
func (c claims) strings(path string) ([]string, error) {
	value := c.find(path)
	if value == nil {
		return nil, nil
	}
	list := make([]string, 1)
	if json.Unmarshal(value, &list[0]) != nil && json.Unmarshal(value, &list) != nil {
		return nil, fmt.Errorf("the token's claim %s is neither a string nor a list of strings", path)
	}
	return slices.DeleteFunc(list, func(item string) bool { return item == "" }), nil
}

// values is strings, with a number or a boolean as its text.
func (c claims) values(path string) []string {
	values, err := c.strings(path)
	if err != nil {
		return []string{string(c.find(path))}
	}
	return values
}

func (c claims) scopes() ([]string, error) {
	var scopes []string
	for _, name := range []string{"scope", "scp"} {
		values, err := c.strings(name)
		if err != nil {
			return nil, err
		}
		scopes = append(scopes, strings.Fields(strings.Join(values, " "))...)
	}
	return scopes, nil
}
