package client

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/rungraph/rungraph/internal/app/api"
)

// git returns what a command prints in the current directory.
func git(ctx context.Context, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, "git", args...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		said, _, _ := strings.Cut(string(failure.Stderr), "\n")
		return "", fmt.Errorf("git %s: %s", args[0], said)
	}
	return strings.TrimSpace(string(output)), err
}

// commitsIn returns the commits of a range, oldest first.
func commitsIn(ctx context.Context, span string, most int) ([]api.Commit, error) {
	if !strings.Contains(span, "..") {
		return nil, fmt.Errorf("%q is not a range of commits such as v1.4..HEAD", span)
	}
	output, err := git(ctx, "log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%H %at %B",
		fmt.Sprint("--max-count=", most+1), "--end-of-options", span, "--")
	if err != nil {
		return nil, err
	}
	if output == "" {
		return nil, fmt.Errorf("%s has no commits", span)
	}
	var commits []api.Commit
	for record := range strings.SplitSeq(strings.TrimSuffix(output, "\x00"), "\x00") {
		hash, rest, _ := strings.Cut(record, " ")
		at, message, _ := strings.Cut(rest, " ")
		seconds, err := strconv.ParseInt(at, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the commit %s has no date", hash)
		}
		commits = append(commits, api.Commit{Hash: hash, AuthoredAt: time.Unix(seconds, 0), Message: message})
	}
	if len(commits) > most {
		return nil, fmt.Errorf("%s has more than %d commits", span, most)
	}
	return commits, nil
}
