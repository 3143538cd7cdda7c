// Package manifest reads the lists of trusted documents that GraphQL client tools write.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/textfile"
)

// Read returns the documents of a manifest file by id.
func Read(path string) (map[string]string, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	documents, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return documents, nil
}

// Parse reads Apollo's persisted query manifest, or an object that maps ids to documents, which is
// what Relay and GraphQL Code Generator write.
func Parse(text []byte) (map[string]string, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, fmt.Errorf("a manifest of trusted documents is a JSON object: %w", err)
	}
	if strings.HasPrefix(string(members["operations"]), "[") {
		return parseApollo(text)
	}
	documents := make(map[string]string, len(members))
	for id, value := range members {
		var document string
		if json.Unmarshal(value, &document) != nil || document == "" {
			return nil, fmt.Errorf("the value of %q is not the text of a document", id)
		}
		documents[id] = document
	}
	return documents, nil
}

func parseApollo(text []byte) (map[string]string, error) {
	var manifest struct {
		Format     string
		Version    int
		Operations []struct{ ID, Body string }
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf("read Apollo's manifest: %w", err)
	}
	if manifest.Format != "apollo-persisted-query-manifest" || manifest.Version != 1 {
		return nil, errors.New(`a manifest with "operations" must have the format "apollo-persisted-query-manifest" and the version 1`)
	}
	documents := make(map[string]string, len(manifest.Operations))
	for i, operation := range manifest.Operations {
		if operation.ID == "" || operation.Body == "" {
			return nil, fmt.Errorf(`operation %d needs an "id" and a "body"`, i+1)
		}
		if earlier, ok := documents[operation.ID]; ok && earlier != operation.Body {
			return nil, fmt.Errorf("two documents have the id %q", operation.ID)
		}
		documents[operation.ID] = operation.Body
	}
	return documents, nil
}
