package interop_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/testkit/nettest"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

// nginxConfig leaves buffering on, as it is by default, and compresses all that it may.
const nginxConfig = `
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	gzip on; gzip_types *; gzip_min_length 0;
	server { listen %s; location / { proxy_pass %s; } }
}`

func behindNginx(t *testing.T, url string) string {
	program, err := exec.LookPath("nginx")
	if err != nil {
		t.Skip("nginx is not installed")
	}
	address, directory := nettest.FreeAddress(t).String(), t.TempDir()
	config := filepath.Join(directory, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, address, strings.TrimSuffix(url, "/graphql")), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), program, "-p", directory, "-c", config, "-e", "stderr")
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // the end of the test has killed it

	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return "http://" + address + "/graphql"
		}
	}
	t.Fatal("nginx did not start")
	return ""
}

func TestNginxHoldsNoEventBack(t *testing.T) {
	url := behindNginx(t, listen(t, clockGateway(t, 1, wiretest.Idle)))
	for _, protocol := range []interop.Protocol{interop.SSE, interop.Multipart} {
		expect(t, interop.Subscribe(t, ticks(url, protocol)), "next", 0, wiretest.Tick(1))
	}
}
