// Package attest signs and verifies in-toto statements, in DSSE envelopes, with ECDSA P-256.
package attest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
)

// Statement is a claim about some artifacts.
type Statement[P any] struct {
	Type          string    `json:"_type"`
	Subject       []Subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     P         `json:"predicate"`
}

// Subject is an artifact.
type Subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// Key is a pair of keys. Its ID is the SHA-256 hash of the public one.
type Key struct {
	ID, PublicPEM string
	// Private is in PKCS #8.
	Private []byte
}

func idOf(public []byte) string {
	sum := sha256.Sum256(public)
	return hex.EncodeToString(sum[:])
}

// NewKey makes a key.
func NewKey() (Key, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Key{}, err
	}
	public, err := x509.MarshalPKIXPublicKey(private.Public())
	if err != nil {
		return Key{}, err
	}
	stored, err := x509.MarshalPKCS8PrivateKey(private)
	return Key{idOf(public), string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})), stored}, err
}

// Sign returns a statement's envelope, as JSON.
func Sign[P any](key Key, statement Statement[P]) ([]byte, error) {
	private, err := x509.ParsePKCS8PrivateKey(key.Private)
	if err != nil {
		return nil, err
	}
	statement.Type = statementType
	payload, err := json.Marshal(statement)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(dsse.PAE(payloadType, payload))
	signature, err := ecdsa.SignASN1(rand.Reader, private.(*ecdsa.PrivateKey), digest[:])
	if err != nil {
		return nil, err
	}
	return json.Marshal(dsse.Envelope{
		PayloadType: payloadType, Payload: base64.StdEncoding.EncodeToString(payload),
		Signatures: []dsse.Signature{{KeyID: key.ID, Sig: base64.StdEncoding.EncodeToString(signature)}},
	})
}

// Verify returns an envelope's statement, if one of the public keys in a PEM text has signed it.
func Verify[P any](envelopeJSON, publicPEM []byte) (*Statement[P], error) {
	var envelope dsse.Envelope
	if err := json.Unmarshal(envelopeJSON, &envelope); err != nil || envelope.PayloadType != payloadType {
		return nil, errors.New("it is not a DSSE envelope around an in-toto statement")
	}
	payload, err := base64.StdEncoding.Strict().DecodeString(envelope.Payload)
	if err != nil {
		return nil, errors.New("its payload is damaged")
	}
	digest, problem := sha256.Sum256(dsse.PAE(payloadType, payload)), errors.New("the key file holds no public key in PEM")
	for block, rest := pem.Decode(publicPEM); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes) // any other block is passed over
		public, ok := parsed.(*ecdsa.PublicKey)
		if !ok {
			continue
		}
		at := slices.IndexFunc(envelope.Signatures, func(s dsse.Signature) bool { return s.KeyID == idOf(block.Bytes) })
		if at < 0 {
			problem = errors.New("it was not signed with this key")
			continue
		}
		signature, err := base64.StdEncoding.Strict().DecodeString(envelope.Signatures[at].Sig)
		if err != nil || !ecdsa.VerifyASN1(public, digest[:], signature) {
			return nil, errors.New("it has been changed since it was signed")
		}
		var statement Statement[P]
		if err := json.Unmarshal(payload, &statement); err != nil {
			return nil, fmt.Errorf("its statement cannot be read: %w", err)
		}
		return &statement, nil
	}
	return nil, problem
}
