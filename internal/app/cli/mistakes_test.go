package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASettingThatCannotHoldStopsTheStart(t *testing.T) {
	data := t.TempDir()
	short, config := filepath.Join(data, "short"), filepath.Join(data, "rungraph.yaml")
	server := func(entry string) string { return "services: {tools: {mcp_servers: {acme: {files: " + entry + "}}}}" }
	for text, cause := range map[string]string{
		"cost: {mode: strict}":                                    "must be off, measure or enforce",
		"cost: {mode: enforce}":                                   "must be above 0",
		"cost: {max: 5}":                                          "does nothing without cost.mode",
		"secrets: {key_file: '" + data + "/absent'}":              "there is no file",
		"secrets: {key_file: '" + short + "'}":                    "secrets.key_file: ",
		"services: {notifications: {allow_networks: [intranet]}}": "is not a network",
		"services: {tools: {mcp_sessions: 0}}":                    "must be above 0",
		server("{}"):                                              "mcp_servers.acme.files: give either",
		server("{command: [x], bearer_token_file: t}"):            "goes with url",
		server("{url: files.example.com}"):                        "must begin with http",
	} {
		for path, content := range map[string]string{short: "short", config: text} {
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		fail(t, cause, "serve", "--listen", "127.0.0.1:0", "--data", data, "--config", config)
	}
	for flags, cause := range map[string]string{"--adopt": "needs --enums", "--adopt --attach --enums default": "--attach never does"} {
		fail(t, cause, strings.Fields("migrate --data "+data+" "+flags)...)
	}
}
