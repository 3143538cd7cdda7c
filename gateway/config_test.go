package gateway_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func configOf(t *testing.T, text string) gateway.Config {
	t.Helper()
	config := gateway.DefaultConfig()
	if err := yaml.UnmarshalWithOptions([]byte(text), &config, yaml.Strict()); err != nil {
		t.Fatal(err)
	}
	return config
}

func TestWrongSettingsAreNamed(t *testing.T) {
	supergraph := supergraphOf(t, "http://clock.invalid", "")
	for text, want := range map[string]string{
		"limits: {depth: 0}":                          "limits.depth must be above 0",
		"limits: {tenant_queue: -1}":                  "limits.tenant_queue",
		"cors: {origins: [example.com]}":              "cors.origins",
		"forward_headers: [content-length]":           "forward_headers: Content-Length cannot",
		"forward_headers: ['x y']":                    "not the name of a header",
		"subgraph_defaults: {timeout: -1s}":           "subgraph_defaults.timeout",
		"subgraphs: {clock: {retries: -1}}":           "subgraphs.clock.retries",
		"subgraphs: {clok: {timeout: 1s}}":            `subgraphs.clok: the supergraph has no such subgraph, only ["clock"]`,
		"subgraphs: {clock: {url: 'clock:4001'}}":     `"clock:4001" is not a URL`,
		"subgraphs: {clock: {websocket_url: '/ws'}}":  `"/ws" is not a URL`,
		"persisted_queries: {cache_bytes: 0}":         "persisted_queries.cache_bytes",
		"trusted_documents: {required: true}":         "there are no trusted documents",
		"trusted_documents: {manifests: [none.json]}": "none.json",
	} {
		if _, err := gateway.New(supergraph, gateway.Options{Config: configOf(t, text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestTheDocumentedDefaultsAreTrue(t *testing.T) {
	page, err := os.ReadFile("../docs/gateway.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented gateway.Config
	block := regexp.MustCompile("(?s)## Settings.*?```yaml(.*?)```").FindSubmatch(page)
	if err := yaml.UnmarshalWithOptions(block[1], &documented, yaml.Strict()); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(gateway.DefaultConfig(), documented, cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(gateway.Limits{})); diff != "" {
		t.Error(diff)
	}
}

func TestTrustedDocumentsBindOnlyTheGateway(t *testing.T) {
	manifest := filepath.Join(t.TempDir(), "documents.json")
	if err := os.WriteFile(manifest, []byte(`{"who":"query Who { caller }"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	options := gateway.Options{Authenticate: wiretest.Authenticate, Config: gateway.DefaultConfig()}
	options.Config.TrustedDocuments = gateway.TrustedDocuments{Manifests: []string{manifest}, Required: true}
	subgraph, err := gateway.NewSubgraphHandler(clock(nil), options)
	if err != nil {
		t.Fatal(err)
	}
	_, url := serveGateway(t, supergraphOf(t, listen(t, subgraph), ""), options)
	expectAnswer(t, url, `{"documentId":"who"}`, as("acme"), `{"data":{"caller":"acme"}}`)
	expectAnswer(t, url, askCaller, as("acme"), "trusted_documents.required")
}
