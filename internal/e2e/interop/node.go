// Package interop runs the reference GraphQL clients and peers of internal/e2e/node from Go tests.
// Each function skips its test when that package has not been installed.
package interop

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// scriptTime is the longest that a script may run.
const scriptTime = 5 * time.Minute

// script is a running Node program that prints JSON values.
type script struct {
	t      testing.TB
	name   string
	output *json.Decoder
	stderr bytes.Buffer
	// stop kills the program and waits for it. The end of the test does so too.
	stop func()
}

func start(t testing.TB, name string, input any) *script {
	t.Helper()
	directory := nodeDirectory(t)
	text, err := json.Marshal(input)
	if err != nil {
		t.Fatal(err)
	}
	ctx, kill := context.WithTimeout(context.Background(), scriptTime)
	t.Cleanup(kill)
	s := &script{t: t, name: name}
	command := exec.CommandContext(ctx, "node", name)
	command.Dir, command.Stdin, command.Stderr = directory, bytes.NewReader(text), &s.stderr
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.output = json.NewDecoder(stdout)
	s.stop = sync.OnceFunc(func() {
		kill()
		_ = command.Wait() // it reports the kill
	})
	t.Cleanup(s.stop)
	return s
}

// read waits for the next value that a script prints.
func read[T any](s *script) T {
	s.t.Helper()
	var value T
	if err := s.output.Decode(&value); err != nil {
		s.stop()
		s.t.Fatalf("%s: %v\n%s", s.name, err, &s.stderr)
	}
	return value
}

// nodeDirectory looks upwards, since a test runs in the directory of its own package.
func nodeDirectory(t testing.TB) string {
	t.Helper()
	directory, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		candidate := filepath.Join(directory, "internal", "e2e", "node")
		if _, err := os.Stat(filepath.Join(candidate, "node_modules")); err == nil {
			return candidate
		}
	}
	t.Skip("the reference clients are not installed: run `npm ci` in internal/e2e/node")
	return ""
}

// Ask runs a script of internal/e2e/node, and returns the first value that it prints.
func Ask[T any](t testing.TB, name string, input any) T {
	t.Helper()
	return read[T](start(t, name, input))
}

// Program returns the path of one that internal/e2e/node has installed.
func Program(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(nodeDirectory(t), "node_modules", ".bin", name)
}
