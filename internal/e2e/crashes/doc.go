// Package crashes tests that nothing is lost when a process is killed, a disk fills or a subgraph fails.
package crashes
