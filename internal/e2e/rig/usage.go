package rig

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Usage is what a process has used so far.
type Usage struct {
	CPU time.Duration
	// ResidentMB and PeakMB are its resident memory, now and at most, in millions of bytes.
	ResidentMB, PeakMB float64
}

// UsageOf reads Linux's /proc, and skips the test where there is none.
func UsageOf(t testing.TB, pid int) Usage {
	t.Helper()
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		t.Skip("needs Linux's /proc")
	}
	read := func(file string) string {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	number := func(digits string) float64 {
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	stat, status := read("stat"), read("status")
	megabytes := func(key string) float64 {
		return number(regexp.MustCompile(key + `:\s*(\d+)`).FindStringSubmatch(status)[1]) * 1024 / 1e6
	}
	const tick, user, system = 10 * time.Millisecond, 11, 12
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	return Usage{time.Duration(number(fields[user])+number(fields[system])) * tick, megabytes("VmRSS"), megabytes("VmHWM")}
}
