// Command testissuer runs the test issuer for browser tests. It prints its URL, and stops on
// SIGINT or SIGTERM. Its audience is rungraph-api, and it accepts any client id.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/rungraph/rungraph/internal/testkit/issuertest"
)

func main() {
	tenant := flag.String("tenant", "acme", "the tenant of whoever signs in")
	subject := flag.String("subject", "oncall-1", "their subject")
	roles := flag.String("roles", "admin", "their roles, separated by commas")
	flag.Parse()

	stopped, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	issuer := issuertest.Start(issuertest.Claims{"tid": *tenant, "sub": *subject, "roles": strings.Split(*roles, ",")})
	defer issuer.Close()
	fmt.Println(issuer.URL)
	<-stopped.Done()
}
