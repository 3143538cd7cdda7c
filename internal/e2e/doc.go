// Package e2e tests the whole product, as real processes on loopback.
package e2e
