// Package notifications tests the way from a cause to a receiver on loopback.
package notifications
