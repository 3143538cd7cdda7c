// Package peers tests the real services beside other people's composer, gateway and subgraph.
package peers
