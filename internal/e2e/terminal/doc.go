// Package terminal tests the commands that talk to a server, from a shell.
package terminal
