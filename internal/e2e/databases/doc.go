// Package databases tests the whole product against its database: the statements that it sends and
// their plans, attaching, purging, and replicas.
package databases
