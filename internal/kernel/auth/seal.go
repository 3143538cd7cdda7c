package auth

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"strings"
)

const (
	sealing Purpose = "rungraph/sealed"
	// sealedPrefix begins every sealed text, and no other secret of ours.
	sealedPrefix = "sealed:"
)

// ErrKeyLost is the error of a sealed text that no line of the key file opens.
var ErrKeyLost = errors.New("it was encrypted under a key that is no longer in the key file (secrets.key_file); put that line back, or set it anew")

// IsSealed reports whether a stored text is one of Seal's.
func IsSealed(text string) bool { return strings.HasPrefix(text, sealedPrefix) }

func gcm(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal encrypts a secret for the database. It opens only for the same owner, such as a tenant and a row's id.
func (s Secret) Seal(owner string, plain []byte) (string, error) {
	keys, err := s.Keys(sealing)
	if err != nil {
		return "", err
	}
	box, err := gcm(keys[0])
	if err != nil {
		return "", err
	}
	return sealedPrefix + base64.RawURLEncoding.EncodeToString(box.Seal(nil, nil, plain, []byte(owner))), nil
}

// Unseal undoes Seal.
func (s Secret) Unseal(owner, sealed string) ([]byte, error) {
	keys, err := s.Keys(sealing)
	if err != nil && !errors.Is(err, ErrNoSecret) {
		return nil, err
	}
	return unseal(keys, owner, sealed)
}

func unseal(keys [][]byte, owner, sealed string) ([]byte, error) {
	text, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(sealed, sealedPrefix)) // if it is damaged, no key opens it
	for _, key := range keys {
		box, err := gcm(key)
		if err != nil {
			return nil, err
		}
		if plain, err := box.Open(nil, nil, text, []byte(owner)); err == nil {
			return plain, nil
		}
	}
	return nil, ErrKeyLost
}

// Reseal returns a sealed text under the file's first secret. One that is so already, or that no secret opens, is returned as it is.
func (s Secret) Reseal(owner, sealed string) string {
	keys, _ := s.Keys(sealing)
	if _, err := unseal(keys[:min(1, len(keys))], owner, sealed); err == nil {
		return sealed
	}
	plain, err := unseal(keys, owner, sealed)
	if err != nil {
		return sealed
	}
	fresh, _ := s.Seal(owner, plain) // if the file has just gone, the old text stays
	return cmp.Or(fresh, sealed)
}
