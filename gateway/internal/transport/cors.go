package transport

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// CORS says which other origins' pages may call the endpoint.
type CORS struct {
	// Origins holds entries such as "https://app.example.com", "https://*.example.com" or "*".
	Origins []string
	// Credentials lets those pages send cookies.
	Credentials bool
}

func (c CORS) validate() error {
	for _, origin := range c.Origins {
		if origin == "*" {
			if c.Credentials {
				return errors.New(`cors.credentials cannot be combined with the origin "*"`)
			}
			continue
		}
		plain := strings.Replace(strings.TrimSuffix(origin, "/"), "://*.", "://", 1)
		parsed, err := url.Parse(plain)
		if err != nil || parsed.Host == "" || strings.Contains(plain, "*") || !strings.EqualFold(plain, parsed.Scheme+"://"+parsed.Host) {
			return fmt.Errorf("cors.origins: %q is not an origin such as https://app.example.com or https://*.example.com", origin)
		}
		if strings.ContainsFunc(origin, func(r rune) bool { return r > unicode.MaxASCII }) {
			return fmt.Errorf("cors.origins: %q would never match, since browsers send such a name in its xn-- form", origin)
		}
	}
	return nil
}

// apply refuses a request from a page of an origin that is not listed, and sets the CORS headers
// of the response for one that is.
func (c CORS) apply(response http.Header, r *http.Request) *wire.Refusal {
	if len(c.Origins) > 0 {
		response.Add("Vary", "Origin")
	}
	origin := first(r.Header, "Origin")
	if origin == "" {
		return nil
	}
	if !slices.ContainsFunc(c.Origins, func(pattern string) bool { return matchOrigin(pattern, origin) }) {
		if sameOrigin(r, origin) {
			return nil
		}
		return wire.Refuse(http.StatusForbidden, wire.CodeForbidden, "the origin %q is not allowed (setting cors.origins)", origin)
	}
	response.Set("Access-Control-Allow-Origin", origin)
	response.Set("Access-Control-Expose-Headers", "Retry-After, WWW-Authenticate")
	if c.Credentials {
		response.Set("Access-Control-Allow-Credentials", "true")
	}
	if r.Method == http.MethodOptions {
		response.Set("Access-Control-Allow-Methods", allowedMethods)
		response.Set("Access-Control-Max-Age", "7200")
		response["Access-Control-Allow-Headers"] = r.Header["Access-Control-Request-Headers"]
		response.Add("Vary", "Access-Control-Request-Headers")
	}
	return nil
}

// sameOrigin trusts the browser's own verdict where there is one, since a proxy may rewrite Host.
func sameOrigin(r *http.Request, origin string) bool {
	if site := first(r.Header, "Sec-Fetch-Site"); site != "" {
		return site == "same-origin" || site == "none"
	}
	_, host, _ := strings.Cut(origin, "://")
	return host != "" && strings.EqualFold(host, r.Host)
}

func matchOrigin(pattern, origin string) bool {
	pattern, origin = strings.ToLower(strings.TrimSuffix(pattern, "/")), strings.ToLower(origin)
	// A browser leaves its scheme's own port out.
	if strings.HasPrefix(pattern, "https://") {
		pattern = strings.TrimSuffix(pattern, ":443")
	} else if strings.HasPrefix(pattern, "http://") {
		pattern = strings.TrimSuffix(pattern, ":80")
	}
	if prefix, suffix, wild := strings.Cut(pattern, "*"); wild {
		return strings.HasPrefix(origin, prefix) && strings.HasSuffix(origin, suffix)
	}
	return pattern == origin
}
