package store

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/microsoft/go-mssqldb/msdsn"
)

// sqlServerLogin is how long connecting may take unless the settings say, as in .NET.
const sqlServerLogin = 15 * time.Second

var dotNetQuoted = regexp.MustCompile(`(^|;)[^=;]+=\s*("([^"]|"")*"|'([^']|'')*')`)

// sqlServerSettings is a connection string, made to mean what it does in .NET where that is safe.
type sqlServerSettings struct {
	// dsn is for the driver.
	dsn      string
	login    time.Duration
	warnings []string
}

func readSQLServerSettings(address string) (s sqlServerSettings, err error) {
	isURL := strings.HasPrefix(address, "sqlserver:")
	if _, err := url.Parse(address); err != nil && isURL {
		return s, errors.New("the SQL Server URL is malformed; percent-encode any punctuation in its password")
	}
	if !isURL {
		address = dotNetQuoted.ReplaceAllStringFunc(address, inDoubleQuotes)
	}
	config, err := msdsn.Parse(address)
	if err != nil {
		return s, fmt.Errorf("the SQL Server connection string: %w", err)
	}
	given := config.Parameters
	for _, name := range []string{"integrated security", "trusted_connection"} {
		if on := strings.ToLower(given[name]); slices.Contains([]string{"true", "yes", "sspi"}, on) && config.User == "" && runtime.GOOS != "windows" {
			return s, errors.New("the SQL Server connection string has Integrated Security, which works only on Windows; " +
				"give a User ID and a Password, or use Authentication=Active Directory Default")
		}
	}
	if isURL && config.Instance != "" && config.Database == "" {
		s.warnings = append(s.warnings, fmt.Sprintf("the path of a sqlserver:// URL names an instance; for the database %[1]s, write ?database=%[1]s", config.Instance))
	}
	if method, ok := given["authentication"]; ok {
		given["fedauth"] = method
	}
	switch _, stated := given[msdsn.Encrypt]; {
	case stated:
	case strings.HasPrefix(strings.ToLower(given["fedauth"]), "active"):
		given[msdsn.Encrypt] = "true"
	default:
		s.warnings = append(s.warnings, "Encrypt is not set, so only the login is encrypted, and by default the server's certificate is not checked; "+
			"set Encrypt=true, which is the default of .NET, or Encrypt=false to go on as now")
	}

	// The driver would apply this to every read and write.
	if s.login = config.ConnTimeout; s.login == 0 {
		s.login = sqlServerLogin
	}
	delete(given, msdsn.ConnectionTimeout)
	// Without this, GUIDs are read with their first eight bytes swapped, and no error.
	given[msdsn.GuidConversion] = "true"
	s.dsn = "odbc:"
	for _, name := range slices.Sorted(maps.Keys(given)) {
		s.dsn += name + "={" + strings.ReplaceAll(given[name], "}", "}}") + "};"
	}
	return s, nil
}

// inDoubleQuotes rewrites a .NET setting whose value is in single quotes, which the driver cannot read.
func inDoubleQuotes(setting string) string {
	key, value, _ := strings.Cut(setting, "=")
	if value = strings.TrimSpace(value); value[0] != '\'' {
		return setting
	}
	return key + `="` + strings.NewReplacer("''", "'", `"`, `""`).Replace(value[1:len(value)-1]) + `"`
}
