package auth

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func TestATokenOfOnePurposeIsNoOtherAndTheSecretRotates(t *testing.T) {
	path, first, second := filepath.Join(t.TempDir(), "key"), strings.Repeat("a", 32), strings.Repeat("b", 32)
	who := wire.Identity{Tenant: "acme", Subject: "s", Roles: []string{"viewer"}, Expires: time.Now().Add(time.Hour)}
	if _, err := Secret(path).Sign(ServiceTokens, who); !errors.Is(err, ErrNoSecret) {
		t.Errorf("with no file: %v", err)
	}
	verify := func(keys, token string) (*wire.Identity, error) {
		if err := os.WriteFile(path, []byte(keys), 0o600); err != nil {
			t.Fatal(err)
		}
		authenticate, err := New(Options{LocalKey: path, Secret: Secret(path)})
		if err != nil {
			t.Fatal(err)
		}
		return authenticate(t.Context(), "Bearer "+token)
	}
	local, _ := sign([]byte(first), localIssuer, who)
	if got, err := verify(first, local); err != nil || got.Service {
		t.Errorf("a local token gives %+v, %v", got, err)
	}
	service, _ := Secret(path).Sign(ServiceTokens, who)
	derived, _ := Secret(path).Keys(ServiceTokens)
	asService, _ := sign([]byte(first), string(ServiceTokens), who)
	asLocal, _ := sign(derived[0], localIssuer, who)
	for _, token := range []string{asService, asLocal} {
		if _, err := verify(first, token); !errors.Is(err, errSignature) {
			t.Errorf("a token under another purpose's key gives %v", err)
		}
	}
	if got, err := verify(second+"\n"+first, service); err != nil || !got.Service {
		t.Errorf("during a rotation: %+v, %v", got, err)
	}
	if _, err := verify(second, service); !errors.Is(err, errSignature) {
		t.Errorf("after a rotation: %v", err)
	}
}
