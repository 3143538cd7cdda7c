package transport

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/cache"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Documents configures the requests that name a document instead of carrying it.
type Documents struct {
	// PersistedBytes bounds the cache of automatic persisted queries. Zero turns them off.
	PersistedBytes int
	// Trusted maps ids to documents.
	Trusted map[string]string
	// OnlyTrusted refuses every other document.
	OnlyTrusted bool
}

// Apollo's clients recognise the first two by their message or code, and then send the document.
var (
	errPersistedNotFound = wire.Refuse(http.StatusOK, "PERSISTED_QUERY_NOT_FOUND", "PersistedQueryNotFound")
	errPersistedOff      = wire.Refuse(http.StatusOK, "PERSISTED_QUERY_NOT_SUPPORTED", "PersistedQueryNotSupported")
	errUntrusted         = wire.Refuse(http.StatusForbidden, wire.CodeForbidden,
		"only trusted documents may run (setting trusted_documents.required)")
)

// persistedKey holds the tenant so that no tenant can learn what another one runs.
type persistedKey struct{ tenant, hash string }

// entryOverhead is about what the cache spends on an entry besides its text.
const entryOverhead = 256

type documentStore struct {
	Documents
	trustedText map[string]bool
	persisted   *cache.Cache[persistedKey, string]
}

func newDocumentStore(documents Documents) *documentStore {
	d := &documentStore{Documents: documents, trustedText: make(map[string]bool, len(documents.Trusted))}
	for _, text := range documents.Trusted {
		d.trustedText[text] = true
	}
	d.persisted = cache.New[persistedKey, string](documents.PersistedBytes)
	return d
}

// resolve fills in p.Query. It returns a hash when the client asks for the query to be persisted.
func (d *documentStore) resolve(p *params) (persistAs string, refusal *wire.Refusal) {
	if p.documentID != "" && p.Query == "" {
		if p.Query = d.trusted(p.documentID); p.Query == "" {
			return "", wire.Refuse(0, "PERSISTED_DOCUMENT_NOT_FOUND", "no trusted document has the id %q", p.documentID)
		}
		return "", nil
	}
	hash, refusal := persistedHash(p.persistedQuery())
	switch {
	case refusal != nil:
		return "", refusal
	case p.Query == "":
		return "", d.lookUp(p, hash)
	case d.OnlyTrusted && !d.trustedText[p.Query]:
		return "", errUntrusted
	case hash == "" || d.OnlyTrusted:
		return "", nil
	}
	sum := sha256.Sum256([]byte(p.Query))
	if hash = strings.ToLower(hash); hash != hex.EncodeToString(sum[:]) {
		return "", badRequest("extensions.persistedQuery.sha256Hash is not the SHA-256 of the query")
	}
	return hash, nil
}

func (d *documentStore) trusted(id string) string {
	if text, ok := d.Trusted[id]; ok {
		return text
	}
	if hash, ok := strings.CutPrefix(id, "sha256:"); ok {
		return d.Trusted[hash]
	}
	return d.Trusted["sha256:"+id]
}

func (d *documentStore) lookUp(p *params, hash string) *wire.Refusal {
	switch p.Query = d.trusted(hash); {
	case p.Query != "":
		return nil
	case d.OnlyTrusted:
		return errUntrusted
	case d.PersistedBytes == 0:
		return errPersistedOff
	}
	if p.Query, _ = d.persisted.Get(keyOf(p, strings.ToLower(hash))); p.Query == "" {
		return errPersistedNotFound
	}
	return nil
}

// persist remembers p's query, and forgets the least recently used ones to make room.
func (d *documentStore) persist(p *params, hash string) {
	d.persisted.Put(keyOf(p, hash), p.Query, len(p.Query)+entryOverhead)
}

func keyOf(p *params, hash string) persistedKey {
	if p.Identity == nil {
		return persistedKey{hash: hash}
	}
	return persistedKey{tenant: p.Identity.Tenant, hash: hash}
}

func persistedHash(extension []byte) (string, *wire.Refusal) {
	if isAbsent(extension) {
		return "", nil
	}
	hash := member(extension, "sha256Hash")
	if string(member(extension, "version")) != "1" || !isString(hash) {
		return "", badRequest(`extensions.persistedQuery must be {"version": 1, "sha256Hash": "..."}`)
	}
	return unquote(hash), nil
}
