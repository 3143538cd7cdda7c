// Package telemetry sets up logs, and OpenTelemetry's global trace and meter providers, which the
// rest of the program records to.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
)

// Process names the running program. OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES override it.
type Process struct {
	Name    string
	Version string
}

func (p Process) resource(ctx context.Context) (*resource.Resource, error) {
	described, err := resource.New(ctx,
		resource.WithAttributes(semconv.ServiceName(p.Name), semconv.ServiceVersion(p.Version)),
		resource.WithTelemetrySDK(), resource.WithHost(), resource.WithFromEnv())
	if errors.Is(err, resource.ErrPartialResource) {
		otel.Handle(err)
		return described, nil
	}
	return described, err
}

// StartTraces exports spans over OTLP if the OTEL_* variables ask for it; otherwise the global
// provider stays the no-op one. The returned function sends the spans that are still waiting.
func StartTraces(ctx context.Context, process Process, logger *slog.Logger) (stop func(context.Context) error, err error) {
	exporter, err := exporterFromEnv(ctx)
	if err != nil || exporter == nil {
		return func(context.Context) error { return nil }, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("telemetry failed", "error", err) }))
	described, err := process.resource(ctx)
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(described))
	otel.SetTracerProvider(provider)
	return provider.Shutdown, nil
}

// exporterFromEnv returns nil when tracing is off. The exporters read the other variables themselves.
func exporterFromEnv(ctx context.Context) (sdktrace.SpanExporter, error) {
	kind := setting("OTEL_TRACES_EXPORTER")
	endpoint := cmp.Or(setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), setting("OTEL_EXPORTER_OTLP_ENDPOINT"))
	switch {
	case setting("OTEL_SDK_DISABLED") == "true", kind == "none", kind == "" && endpoint == "":
		return nil, nil
	case kind != "" && kind != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; use otlp or none", kind)
	}
	switch protocol := cmp.Or(setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), setting("OTEL_EXPORTER_OTLP_PROTOCOL")); protocol {
	case "", "http/protobuf", "http/json":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; use http/protobuf, http/json or grpc", protocol)
	}
}

func setting(name string) string {
	return strings.ToLower(strings.TrimSpace(os.Getenv(name)))
}
