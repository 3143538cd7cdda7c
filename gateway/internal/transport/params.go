package transport

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// params is a request as the client sent it. It shares no memory with what it was decoded from.
type params struct {
	wire.Request
	// documentID names a trusted document.
	documentID string
}

// decodeBody reads the body of a POST.
func (p *params) decodeBody(body []byte) *wire.Refusal {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch err := checkJSON(body); {
	case len(body) == 0:
		return badRequest(`the body is empty; send a JSON object such as {"query": "{ __typename }"}`)
	case err != nil:
		return badRequest("the body cannot be read as JSON: %v", err)
	case body[0] == '[':
		return badRequest("batches are not supported; send one JSON object a request")
	case body[0] != '{':
		return badRequest("the body must be a JSON object")
	}
	return p.decodeObject(body)
}

// decodeObject reads a JSON object that is known to be valid.
func (p *params) decodeObject(object []byte) *wire.Refusal {
	for name, value := range members(object) {
		if isAbsent(value) {
			continue
		}
		if field := p.textField(string(name)); field != nil {
			if !isString(value) {
				return badRequest("%q must be a string", name)
			}
			*field = unquote(value)
		} else if field := p.objectField(string(name)); field != nil {
			if !isObject(value) {
				return badRequest("%q must be a JSON object", name)
			}
			*field = bytes.Clone(value)
		}
	}
	return p.checkComplete()
}

// decodeURL reads the query string of a GET.
func (p *params) decodeURL(rawQuery string) *wire.Refusal {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return badRequest("the URL's query string is malformed: %v", err)
	}
	for name, given := range values {
		text, object := p.textField(name), p.objectField(name)
		switch {
		case text == nil && object == nil:
		case len(given) > 1:
			return badRequest("%q is given more than once", name)
		case !utf8.ValidString(given[0]):
			return badRequest("%q is not UTF-8", name)
		case text != nil:
			*text = strings.Clone(given[0]) // a cache would otherwise keep the whole URL alive
		default:
			value := bytes.TrimSpace([]byte(given[0]))
			if isAbsent(value) {
				continue
			}
			if !isObject(value) || checkJSON(value) != nil {
				return badRequest("%q must be a JSON object", name)
			}
			*object = value
		}
	}
	return p.checkComplete()
}

func (p *params) textField(name string) *string {
	switch name {
	case "query":
		return &p.Query
	case "operationName":
		return &p.OperationName
	case "documentId", "doc_id": // GraphQL over HTTP's name, and Relay's
		return &p.documentID
	}
	return nil
}

func (p *params) objectField(name string) *json.RawMessage {
	switch name {
	case "variables":
		return &p.Variables
	case "extensions":
		return &p.Extensions
	}
	return nil
}

func (p *params) checkComplete() *wire.Refusal {
	if p.Query == "" && p.documentID == "" && isAbsent(p.persistedQuery()) {
		return badRequest(`the request has no "query"`)
	}
	return nil
}

func (p *params) persistedQuery() []byte { return member(p.Extensions, "persistedQuery") }
