// Package bench measures the built program beside other gateways. `make bench` runs it.
package bench
