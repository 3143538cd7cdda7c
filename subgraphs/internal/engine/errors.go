package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

func recovered(_ context.Context, value any) error {
	return fmt.Errorf("panic: %v\n%s", value, debug.Stack())
}

// Present is the one place that turns an error into what a client sees.
func (o *operation) Present(ctx context.Context, err error) *gqlerror.Error {
	located := graphql.DefaultErrorPresenter(ctx, err)
	shown := &gqlerror.Error{Path: located.Path, Locations: located.Locations}
	coded, isCoded := errors.AsType[*graph.Error](err)
	refusal, isRefusal := errors.AsType[rule.Refusal](err)
	message := located.Message
	if isCoded {
		message = coded.Message
	}

	field := graphql.GetFieldContext(ctx)
	switch {
	case field != nil && len(located.Path) > len(field.Path()):
		// gqlgen could not read an argument, and has put its path behind the field's.
		shown.Path = field.Path()
		coded, _ = errors.AsType[*graph.Error](graph.BadArgument(located.Path[len(shown.Path):].String(), "is malformed: %s", message))
	case isCoded:
	case isRefusal: // a query checked its input as a command would
		coded = &graph.Error{Code: wire.CodeBadUserInput, Message: refusal.Error(), Argument: strings.Join(refusal[0].Field, ".")}
	case field != nil && field.Field.Field != nil && field.Field.Name == "_entities" && isAboutRepresentation(message):
		coded, _ = errors.AsType[*graph.Error](graph.BadArgument("representations", "is malformed: %s", message))
	case errors.Is(err, context.DeadlineExceeded):
		late := limits.Exceeded("the time taken", "time", o.env.Limits.Time)
		if cause, ok := errors.AsType[*wire.Refusal](context.Cause(ctx)); ok { // which names the setting that struck
			late = cause.Errors[0]
		}
		shown.Message, shown.Extensions = late.Message, late.Extensions
		return shown
	case errors.Is(err, context.Canceled), errors.Is(err, errOverBudget):
		coded = &graph.Error{Code: wire.CodeUnavailable, Message: "the request was cancelled"}
	default:
		coded = &graph.Error{Code: wire.CodeInternal, Message: "internal error", Cause: err}
	}

	shown.Message, shown.Extensions = coded.Message, map[string]any{"code": coded.Code}
	if coded.Argument != "" {
		shown.Extensions["argument"] = coded.Argument
	}
	if coded.Cause != nil {
		shown.Message = o.env.DB.Service() + ": " + shown.Message
		if !o.logged.Swap(true) {
			o.env.Log.ErrorContext(ctx, coded.Message, "path", shown.Path.String(), "error", coded.Cause)
		}
	}
	return shown
}

// isAboutRepresentation knows gqlgen's complaints about a key, which have no type of their own.
func isAboutRepresentation(message string) bool {
	for _, start := range []string{"__typename must", "unknown type", "finding resolver for", "unmarshalling param"} {
		if strings.HasPrefix(message, start) {
			return true
		}
	}
	return false
}
