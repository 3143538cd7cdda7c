// Package runs tests runs across all of the services: their list, their cost, their stop and their tokens.
package runs
