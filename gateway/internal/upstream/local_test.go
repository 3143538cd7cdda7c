package upstream

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func TestLocalPassesTheCaller(t *testing.T) {
	local := NewLocal(&wiretest.Engine{Execute: func(_ context.Context, request *wire.Request) string {
		return fmt.Sprint(request.Identity.Tenant, request.Header)
	}}, testOptions())
	got, err := local.Fetch(t.Context(), callBy("acme", ast.Query), []byte("kept "))
	if want := "kept acmemap[Authorization:[Bearer acme] Idempotency-Key:[1]]"; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestLocalFailures(t *testing.T) {
	cases := map[string]struct {
		check      func(*wire.Request) error
		code, want string
	}{
		"refusal": {func(*wire.Request) error { return wire.Refuse(401, wire.CodeUnauthenticated, "no token") }, wire.CodeUnauthenticated, "no token"},
		"error":   {func(*wire.Request) error { return errors.New("127.0.0.1") }, wire.CodeInternal, "internal error"},
		"panic":   {func(*wire.Request) error { panic("127.0.0.1") }, wire.CodeInternal, "internal error"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			local := NewLocal(&wiretest.Engine{Check: c.check}, testOptions())
			_, err := local.Fetch(t.Context(), callBy("acme", ast.Query), nil)
			expectRefusal(t, err, c.code, c.want)
			expectRefusal(t, local.Subscribe(t.Context(), callBy("acme", ast.Subscription), nil), c.code, c.want)
		})
	}
}

func TestLocalTimeout(t *testing.T) {
	options := testOptions()
	options.Timeout = time.Millisecond
	local := NewLocal(&wiretest.Engine{Execute: func(ctx context.Context, _ *wire.Request) string {
		<-ctx.Done()
		return fine
	}}, options)
	_, err := local.Fetch(t.Context(), callBy("acme", ast.Query), nil)
	expectRefusal(t, err, wire.CodeUnavailable, "within 1ms")
	if got, err := local.Fetch(t.Context(), callBy("acme", ast.Mutation), nil); err != nil || string(got) != fine {
		t.Errorf("a late mutation lost its answer: %s, %v", got, err)
	}
}
