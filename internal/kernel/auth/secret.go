package auth

import (
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"io/fs"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Secret is the path of the key file that all processes of a deployment share, or empty. The file is
// read on each use, so it rotates as the local key does: the first line is used, and all are accepted.
type Secret string

// ErrNoSecret is the error of what needs a Secret where there is none.
var ErrNoSecret = errors.New("there is no shared secret; set secrets.key_file in the config file")

// Purpose names one use of the secret. Each has keys of its own, so what was made for one is worthless for another.
type Purpose string

const (
	// ServiceTokens are what a service shows in its background work.
	ServiceTokens Purpose = "rungraph/service"
	// RunTokens are each confined to one run.
	RunTokens Purpose = "rungraph/run"
)

// Keys returns a purpose's key for each line of the file.
func (s Secret) Keys(purpose Purpose) ([][]byte, error) {
	if s == "" {
		return nil, ErrNoSecret
	}
	keys, err := readKeys(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoSecret
	}
	for i, key := range keys {
		if keys[i], err = hkdf.Key(sha256.New, key, nil, string(purpose), sha256.Size); err != nil {
			return nil, err
		}
	}
	return keys, err
}

// Sign returns a token of that purpose.
func (s Secret) Sign(purpose Purpose, identity wire.Identity) (string, error) {
	keys, err := s.Keys(purpose)
	if err != nil {
		return "", err
	}
	return sign(keys[0], string(purpose), identity)
}

// signer accepts the tokens of a purpose.
func (s Secret) signer(purpose Purpose, options Options) *signer {
	return sharedKeySigner(string(purpose), options.Logger, func() ([][]byte, error) { return s.Keys(purpose) })
}
