// Package bounds tests that the running program keeps to its limits, and gives back what it takes.
package bounds
