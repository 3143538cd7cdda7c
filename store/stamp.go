package store

import "github.com/rungraph/rungraph/internal/kernel/ddl"

// Stamp is a reading of the database's own clock, in microseconds. Unlike the clocks of replicas, that
// puts all writers in one order.
type Stamp int64

// StampNow stands, in a row or a condition, for the time at which the statement runs.
const StampNow Stamp = -1

var clocks = map[ddl.Dialect]string{
	ddl.SQLServer: "DATEDIFF_BIG(microsecond, CAST(0 AS datetime), SYSUTCDATETIME())",
	ddl.Postgres:  "CAST(extract(epoch FROM statement_timestamp()) * 1000000 AS bigint)",
	ddl.SQLite:    "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
}
