package auth

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/rungraph/rungraph/internal/kernel/textfile"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	// KeyFileName is the name of the local key file in the data directory.
	KeyFileName = "signing.key"
	// localIssuer is both the issuer and the audience of local tokens.
	localIssuer = "rungraph"
	minKeyBytes = 32
)

// EnsureKey creates the local key file if there is none. Of several processes that try at once,
// one wins, and none sees a file that is half written.
func EnsureKey(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := createKey(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("create the local key: %w", err)
	}
	return nil
}

func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".key-*") // mode 0600
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()

	secret := make([]byte, minKeyBytes)
	_, _ = rand.Read(secret) // documented never to fail
	_, err = fmt.Fprintln(draft, base64.RawURLEncoding.EncodeToString(secret))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a key that another process has begun to use.
	return os.Link(draft.Name(), path)
}

// readKeys returns the keys of a key file, one a line. The first signs, and all verify.
func readKeys(path string) ([][]byte, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("read the local key: %w", err)
	}
	var keys [][]byte
	for index, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "-----"):
			// A PEM header is public text, and would become a key that anyone can sign with.
			return nil, fmt.Errorf("%s:%d: this is a PEM file; the local key file holds one random secret a line", path, index+1)
		case len(line) < minKeyBytes:
			return nil, fmt.Errorf("%s:%d: a key needs at least %d characters, as from `openssl rand -base64 32`", path, index+1, minKeyBytes)
		default:
			keys = append(keys, []byte(line))
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s holds no key", path)
	}
	return keys, nil
}

// sharedKeySigner reads its keys for each token that is not cached, so rotation needs no restart.
func sharedKeySigner(issuer string, logger *slog.Logger, read func() ([][]byte, error)) *signer {
	return &signer{
		Issuer:     Issuer{URL: issuer, Audience: issuer, ProjectsClaim: "projects"},
		algorithms: []jose.SignatureAlgorithm{jose.HS256},
		verify: func(ctx context.Context, token *jose.JSONWebSignature) ([]byte, error) {
			keys, err := read()
			if errors.Is(err, ErrNoSecret) {
				return nil, err
			} else if err != nil {
				logger.ErrorContext(ctx, "local tokens cannot be verified", "error", err)
				return nil, wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the server cannot read its local key")
			}
			for _, key := range keys {
				if payload, err := token.Verify(key); err == nil {
					return payload, nil
				}
			}
			return nil, errSignature
		},
	}
}

// Sign returns a token for the identity, signed with the first key of the local key file.
func Sign(path string, identity wire.Identity) (string, error) {
	if err := checkTenant(identity.Tenant); err != nil {
		return "", err
	}
	if strings.TrimSpace(identity.Subject) == "" {
		return "", errors.New("the subject is empty")
	}
	for _, role := range identity.Roles {
		if !isRole(role) {
			return "", fmt.Errorf("%q is not a role; the roles are %s", role, strings.Join(Roles(), ", "))
		}
	}
	for _, project := range identity.Projects {
		if project == "" || project != strings.TrimSpace(project) || len(utf16.Encode([]rune(project))) > 64 {
			return "", fmt.Errorf("the project %.100q is not 1 to 64 characters with no space at either end", project)
		}
	}
	keys, err := readKeys(path)
	if err != nil {
		return "", err
	}
	return sign(keys[0], localIssuer, identity)
}

func sign(key []byte, issuer string, identity wire.Identity) (string, error) {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: key}, new(jose.SignerOptions).WithType("JWT"))
	if err != nil {
		return "", err
	}
	return jwt.Signed(signer).Claims(struct {
		jwt.Claims
		Tenant   string   `json:"tid"`
		Roles    []string `json:"roles"`
		Scope    string   `json:"scope,omitempty"`
		Run      string   `json:"run,omitempty"`
		Projects []string `json:"projects,omitempty"`
	}{
		Claims: jwt.Claims{
			Issuer: issuer, Audience: jwt.Audience{issuer}, Subject: identity.Subject,
			IssuedAt: jwt.NewNumericDate(time.Now()), Expiry: jwt.NewNumericDate(identity.Expires),
		},
		Tenant: identity.Tenant, Roles: identity.Roles, Scope: strings.Join(identity.Scopes, " "), Run: identity.Run, Projects: identity.Projects,
	}).Serialize()
}
