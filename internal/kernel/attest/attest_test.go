package attest

import (
	"slices"
	"testing"
)

func signed(t testing.TB) (Key, []byte) {
	key, err := NewKey()
	if err != nil {
		t.Fatal(err)
	}
	envelope, err := Sign(key, Statement[string]{Predicate: "it shipped"})
	if err != nil {
		t.Fatal(err)
	}
	return key, envelope
}

func TestOnlyTheEnvelopeAsSignedVerifiesAndOnlyUnderItsKey(t *testing.T) {
	key, envelope := signed(t)
	other, _ := signed(t)
	if statement, err := Verify[string](envelope, []byte(other.PublicPEM+key.PublicPEM)); err != nil || statement.Predicate != "it shipped" {
		t.Fatal(statement, err)
	}
	for _, pem := range []string{other.PublicPEM, "no key"} {
		if _, err := Verify[string](envelope, []byte(pem)); err == nil {
			t.Errorf("it verifies under %s", pem)
		}
	}
	for i := range envelope {
		changed := slices.Clone(envelope)
		changed[i] ^= 1
		if _, err := Verify[string](changed, []byte(key.PublicPEM)); err == nil {
			t.Errorf("it verifies with byte %d changed: %s", i, changed)
		}
	}
}

func FuzzVerify(f *testing.F) {
	key, envelope := signed(f)
	f.Add(envelope)
	f.Fuzz(func(t *testing.T, text []byte) {
		if statement, err := Verify[string](text, []byte(key.PublicPEM)); err == nil && statement.Predicate != "it shipped" {
			t.Errorf("%s verifies", text)
		}
	})
}
