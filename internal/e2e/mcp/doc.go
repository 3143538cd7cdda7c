// Package mcp tests the MCP proxy, through both of its doors, with the SDKs' clients.
package mcp
