package mcpproxy

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const mostPages = 200

// listAll returns every page's tools, and the first page. If that is an error, it has no tools.
func (s *Session) listAll(x *exchange) (first *Message, tools []json.RawMessage, _ error) {
	ctx, cancel := s.within(x.ctx, answerTime)
	defer cancel()
	params, tools := object{}, []json.RawMessage{}
	if meta := x.request.meta(); len(meta) > 0 {
		delete(meta, "progressToken")
		params["_meta"] = encode(meta)
	}
	lister := *x
	if x.request.Method != methodList {
		lister.header = http.Header{versionHeader: x.header[versionHeader]}
	}
	for size, pages := 0, 0; pages < mostPages && size < MostBytes; pages++ {
		page, err := s.ask(ctx, &lister, &Message{JSONRPC: "2.0", Method: methodList, Params: encode(params)})
		if err != nil || page.Error != nil {
			return page, nil, err
		}
		if size += len(page.Result); first == nil {
			first = page
		}
		var more []json.RawMessage
		result := objectOf(page.Result)
		if err := json.Unmarshal(result["tools"], &more); err != nil {
			return nil, nil, fmt.Errorf("the server %s lists no tools in its answer to %s", s.Server, methodList)
		}
		if tools, params["cursor"] = append(tools, more...), result["nextCursor"]; result.text("nextCursor") == "" {
			return first, tools, nil
		}
	}
	return nil, nil, fmt.Errorf("the list of the server %s does not end", s.Server)
}

// list returns the tools that may be used, as one page, and how each of the server's stands.
func (s *Session) list(x *exchange) (*Message, map[string]standing, error) {
	page, tools, err := s.listAll(x)
	if tools == nil {
		return page, nil, err
	}
	for i, tool := range tools { // the client gets the same reading of a repeated key as rungraph does
		tools[i] = canonical(tool)
	}
	standings, err := s.pin(x.ctx, tools, false)
	if err != nil {
		return nil, nil, fmt.Errorf("the tools cannot be checked: %w", err)
	}
	usable, byName := []json.RawMessage{}, map[string]standing{}
	for i, tool := range standings {
		if byName[tool.Name] = tool; tool.Version != "" {
			usable = append(usable, tools[i])
		}
	}
	s.mu.Lock()
	s.tools = byName
	s.mu.Unlock()
	result := objectOf(page.Result)
	delete(result, "nextCursor")
	result.only("tools")
	result["tools"] = encode(usable)
	return &Message{JSONRPC: "2.0", Result: encode(result)}, byName, nil
}

// Imported is a tool that Import met. It has a version or a problem.
type Imported struct{ Name, Version, Problem string }

// Import lists a server's tools, and accepts them. It says that it can do all that a client may, since a server may list more for such a one.
func Import(ctx context.Context, gate Gate, dial Dial) (imported []Imported, _ error) {
	s, err := Open(gate, dial)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	defer context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })()
	client, abilities := map[string]string{"name": "rungraph", "version": "1"}, json.RawMessage(`{"roots": {}, "sampling": {}, "elicitation": {"form": {}, "url": {}}}`)
	limited, cancel := s.within(s.life, answerTime)
	defer cancel()
	x := &exchange{request: &Message{Method: methodList}, ctx: limited, since: time.Now()}
	greeting, err := s.ask(limited, x, &Message{JSONRPC: "2.0", Method: methodInitialize,
		Params: encode(map[string]any{"protocolVersion": "2025-11-25", "capabilities": abilities, "clientInfo": client})})
	switch {
	case err != nil:
		return nil, err
	case greeting.Error == nil:
		err = s.server.send(limited, notification("notifications/initialized", object{}), nil)
	default: // a server that has no sessions
		x.request.Params = encode(map[string]any{"_meta": map[string]any{
			metaVersion: withoutSessions, "io.modelcontextprotocol/clientInfo": client, "io.modelcontextprotocol/clientCapabilities": abilities,
		}})
	}
	if err != nil {
		return nil, err
	}
	page, tools, err := s.listAll(x)
	if err == nil && tools == nil {
		err = fmt.Errorf("the server %s lists no tools: %s", gate.Server, objectOf(page.Error).text("message"))
	}
	if err != nil {
		return nil, err
	}
	standings, err := gate.pin(ctx, tools, true)
	for _, tool := range standings {
		imported = append(imported, Imported{tool.Name, tool.Version, tool.Problem})
	}
	return imported, err
}
