// Package migrations embeds the SQL that creates each service's tables.
//
// The SQL Server files are written by hand, and `make generate` translates them for the other two
// dialects. A released file never changes: released.sum pins it.
package migrations

import "embed"

// Files holds SERVICE/DIALECT/NNNN_NAME.sql, where DIALECT is sqlserver, postgres or sqlite.
//
//go:embed */*/*.sql
var Files embed.FS
