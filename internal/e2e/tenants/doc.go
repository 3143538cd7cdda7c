// Package tenants tests, on real processes, that tenants and roles are kept apart.
package tenants
