package send_test

import (
	"net/netip"
	"testing"

	"github.com/rungraph/rungraph/subgraphs/notifications/internal/send"
)

// The guard is tried as a function of an address. Nothing is dialled.
func TestTheGuardTakesPublicAndPermittedAddresses(t *testing.T) {
	guard := send.Guard([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")})
	for network, addresses := range map[string]map[string]bool{
		"tcp4": {"93.184.215.14:8443": true, "10.1.2.3:80": true, "10.2.0.1:443": false, "127.0.0.1:443": false, "0.0.0.0:80": false, "169.254.0.1:80": false, "192.168.0.1:80": false, "100.64.0.1:80": false},
		"tcp6": {"[2606:4700::1]:443": true, "[::1]:443": false, "[fe80::1%eth0]:80": false, "[fd00::1]:80": false, "[::ffff:127.0.0.1]:80": false, "[64:ff9b::7f00:1]:80": false},
	} {
		for address, taken := range addresses {
			if err := guard(network, address, nil); (err == nil) != taken {
				t.Errorf("%s: %v", address, err)
			}
		}
	}
}
