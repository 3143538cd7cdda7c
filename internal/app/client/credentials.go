package client

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/oauth2"
)

// credentials is what login stored for one server.
type credentials struct {
	Token    *oauth2.Token `json:"token"`
	ClientID string        `json:"clientId,omitempty"`
	TokenURL string        `json:"tokenUrl,omitempty"`
}

// credentialsPath differs by server, so that a token goes only where it came from.
func credentialsPath(server string) (string, error) {
	directory, err := os.UserConfigDir()
	sum := sha256.Sum256([]byte(server))
	return filepath.Join(directory, "rungraph", fmt.Sprintf("%x.json", sum[:8])), err
}

func (c credentials) save(server string) error {
	path, err := credentialsPath(server)
	if err != nil {
		return err
	}
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := fmt.Sprint(path, ".", os.Getpid())
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// storedToken gives the token that login stored, refreshed if it is due. With none, it gives an empty one.
func storedToken(server string) func(context.Context) (string, error) {
	var refreshing sync.Mutex
	return func(ctx context.Context) (string, error) {
		refreshing.Lock()
		defer refreshing.Unlock()
		path, err := credentialsPath(server)
		if err != nil {
			return "", nil // with no home, nothing was stored
		}
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		var stored credentials
		if err != nil || json.Unmarshal(text, &stored) != nil || stored.Token == nil {
			return "", fmt.Errorf("%s cannot be read; run `rungraph login` again", path)
		}
		if stored.Token.Valid() {
			return stored.Token.AccessToken, nil
		}
		client := oauth2.Config{ClientID: stored.ClientID, Endpoint: oauth2.Endpoint{TokenURL: stored.TokenURL, AuthStyle: oauth2.AuthStyleInParams}}
		if stored.Token, err = client.TokenSource(ctx, stored.Token).Token(); err != nil {
			return "", fmt.Errorf("the sign-in has expired (%w); run `rungraph login` again", err)
		}
		return stored.Token.AccessToken, stored.save(server)
	}
}
