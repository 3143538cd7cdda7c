package telemetry

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"go.opentelemetry.io/otel/trace"
)

// NewLogger returns a logger whose records carry the trace and span ids of their context. The
// format is text or json, and the level is debug, info, warn or error.
func NewLogger(w io.Writer, format, level string) (*slog.Logger, error) {
	var lowest slog.Level
	if lowest.UnmarshalText([]byte(level)) != nil {
		return nil, fmt.Errorf("the log level %q is not debug, info, warn or error", level)
	}
	options := &slog.HandlerOptions{Level: lowest}
	switch strings.ToLower(format) {
	case "text":
		return slog.New(tracedHandler{slog.NewTextHandler(w, options)}), nil
	case "json":
		return slog.New(tracedHandler{slog.NewJSONHandler(w, options)}), nil
	}
	return nil, fmt.Errorf("the log format %q is not text or json", format)
}

type tracedHandler struct{ slog.Handler }

func (h tracedHandler) Handle(ctx context.Context, record slog.Record) error {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		record = record.Clone()
		record.AddAttrs(slog.String("trace_id", span.TraceID().String()), slog.String("span_id", span.SpanID().String()))
	}
	return h.Handler.Handle(ctx, record)
}

func (h tracedHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return tracedHandler{h.Handler.WithAttrs(attrs)}
}

func (h tracedHandler) WithGroup(name string) slog.Handler {
	return tracedHandler{h.Handler.WithGroup(name)}
}
