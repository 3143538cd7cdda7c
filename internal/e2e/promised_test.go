package e2e_test

import (
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

func TestAPromisedConfigFileStartsAServer(t *testing.T) {
	server := rig.New(t).Start("serve", "--config", "testdata/promised-config.yaml")
	server.Admin("acme").Do(`{ viewer { tenant } }`, nil).OK().Want("viewer.tenant", `"acme"`)
}
