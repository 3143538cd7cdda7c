package cli_test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/kernel/auth"
)

func TestAFlagWinsOverItsVariableAndThatOverTheFile(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	expectKeyIn := func(data string, flags ...string) {
		t.Helper()
		succeed(t, append([]string{"token", "--tenant", "acme", "--subject", "oncall-1", "--role", "viewer"}, flags...)...)
		if _, err := os.Stat(filepath.Join(data, auth.KeyFileName)); err != nil {
			t.Error(err)
		}
	}
	expectKeyIn(".rungraph")

	file := tempFile(t, "rungraph.yaml", "data: from-file\n")
	t.Setenv("RUNGRAPH_CONFIG", file)
	expectKeyIn(filepath.Join(filepath.Dir(file), "from-file"))
	t.Setenv("RUNGRAPH_DATA", "from-variable")
	expectKeyIn("from-variable")
	expectKeyIn("from-flag", "--data", "from-flag")

	t.Setenv("RUNGRAPH_ATTACH", "perhaps")
	fail(t, `RUNGRAPH_ATTACH: "perhaps" is not true or false`, "version")
}

// hangingUpPort is a database server that closes each connection at once.
func hangingUpPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// The demo's cases have --attach, which would stop them from listening even if the address passed.
func TestBadCommandLines(t *testing.T) {
	port := hangingUpPort(t)
	refused := "://app:" + password + "@127.0.0.1:" + port
	t.Chdir(t.TempDir())
	t.Setenv("RUNGRAPH_LISTEN", "127.0.0.1:0")
	writeFile(t, "typo.yaml", "db: postgres"+refused+"\nlisen: x\n")
	writeFile(t, "service-typo.yaml", "services:\n  compute:\n    database: postgres"+refused+"\n")
	writeFile(t, "with-db.yaml", "db: postgres"+refused+"\n")
	writeFile(t, "no-key.yaml", "auth: {local_key: false}\n")
	writeFile(t, "broken.graphql", "type {")
	for line, cause := range map[string]string{
		"serve postgres" + refused:                                               "wrong number of arguments",
		"serve --database=postgres" + refused:                                    "unknown flag: --database",
		"serve --db mysql" + refused:                                             "a database is postgres://",
		"serve --db postgres" + refused:                                          "cannot be reached",
		"serve --db postgres" + refused + "/?sslmode=maybe":                      "the PostgreSQL URL",
		"serve --db postgres://app:" + password + "%zz@127.0.0.1:" + port:        "percent-encode",
		"check --db sqlserver" + refused:                                         "cannot be reached",
		"check --db Server=127.0.0.1," + port + ";User=app;Password=" + password: "cannot be reached",
		"serve --config typo.yaml":                                               `typo.yaml:2: unknown key "lisen"`,
		"migrate --config service-typo.yaml":                                     `service-typo.yaml:3: unknown key "database"`,
		"serve --config absent.yaml":                                             "absent.yaml",
		"serve --config no-key.yaml":                                             "no token could be accepted",
		"serve --key-file absent.key":                                            "read the local key",
		"serve --listen 4000":                                                    "must be HOST:PORT",
		"serve --attach":                                                         "--attach needs --enums",
		"serve --enums default":                                                  "only with --attach",
		"serve --log-level loud":                                                 "log level",
		"subgraph billing":                                                       `no subgraph "billing"`,
		"gateway":                                                                "--supergraph is required",
		"gateway --supergraph supergraph.yaml":                                   "takes composed SDL",
		"gateway --supergraph broken.graphql":                                    "cannot serve broken.graphql",
		"compose --url compute":                                                  "NAME=URL",
		"compose --url billing=http://127.0.0.1:" + port:                         `no subgraph "billing"`,
		"demo --attach --listen 0.0.0.0:0":                                       "loopback only",
		"demo --attach --listen :0":                                              "loopback only",
		"demo --config with-db.yaml":                                             "only from the --db flag",
		"migrate --attach":                                                       "--attach never does",
		"migrate --to 0":                                                         "the versions 1 to",
		"migrate --to 999":                                                       "the versions 1 to",
		"purge --data absent":                                                    "there is no database at",
		"check --data absent":                                                    "there is no database at",
		"seed":                                                                   `"runs" not set`,
		"seed --runs 0":                                                          "1 or more",
		"seed --runs 1 --until 1/2/2026":                                         "--until",
		"token --tenant a/b --subject s --role admin":                            `the tenant "a/b"`,
		"token --tenant acme --subject s --role owner":                           `"owner" is not a role`,
		"token --tenant acme --subject s":                                        "--role is required",
		"token --tenant acme --subject s --role admin --ttl 0s":                  "1s or more",
	} {
		t.Run(cause, func(t *testing.T) { fail(t, cause, strings.Fields(line)...) })
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	var docs []byte
	for _, name := range []string{"commands", "terminal"} {
		page, err := os.ReadFile("../../../docs/" + name + ".md")
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, page...)
	}
	_, commands, _ := strings.Cut(succeed(t, "--help"), "talk to a server:\n")
	commands, _, _ = strings.Cut(commands, "Flags:")
	for line := range strings.Lines(commands) {
		if !strings.HasPrefix(line, "  ") {
			continue
		}
		command := strings.Fields(line)[0]
		if !strings.Contains(string(docs), "`"+command) {
			t.Errorf("the command %s is not documented", command)
		}
		for usage := range strings.Lines(succeed(t, command, "--help")) {
			if flag := strings.Fields(usage + " ."); strings.HasPrefix(flag[0], "--") && !strings.Contains(string(docs), flag[0]) {
				t.Errorf("%s %s is not documented", command, flag[0])
			}
		}
	}
}

func TestPromisedCommandsAndFlagsAreKept(t *testing.T) {
	promised, err := os.ReadFile("testdata/promised-commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(promised)), "\n")[1:] {
		words := strings.Fields(line)
		help := succeed(t, words[0], "--help")
		for _, word := range append(words[1:], "rungraph "+words[0]) {
			if !regexp.MustCompile(word + `\s`).MatchString(help) {
				t.Errorf("%s has lost %s", words[0], word)
			}
		}
	}
}
