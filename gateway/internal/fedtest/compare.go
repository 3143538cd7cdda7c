package fedtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

type response struct {
	Data   json.RawMessage
	Errors gqlerror.List
}

// Compare returns how a gateway's response differs from the reference's. The data must be the same
// bytes. So must the errors' messages and paths, with the one freedom that the specification
// gives: where several errors null the same value, an executor may stop at any of them.
func Compare(gateway, reference []byte) error {
	var got, want response
	if err := json.Unmarshal(gateway, &got); err != nil {
		return err
	}
	if err := json.Unmarshal(reference, &want); err != nil {
		return err
	}
	if !bytes.Equal(got.Data, want.Data) {
		return errors.New("the data differs")
	}
	var data any
	if err := json.Unmarshal(got.Data, &data); err != nil {
		return err
	}
	for i, err := range got.Errors {
		if !slices.ContainsFunc(want.Errors, sameAs(err)) || slices.ContainsFunc(got.Errors[:i], sameAs(err)) {
			return fmt.Errorf("the error %q at %v is one too many", err.Message, err.Path)
		}
	}
	for _, err := range want.Errors {
		nulled := nulledBy(data, err.Path)
		if !slices.ContainsFunc(got.Errors, func(other *gqlerror.Error) bool { return slices.Equal(nulledBy(data, other.Path), nulled) }) {
			return fmt.Errorf("the error %q at %v is missing", err.Message, err.Path)
		}
	}
	return nil
}

func sameAs(err *gqlerror.Error) func(*gqlerror.Error) bool {
	return func(other *gqlerror.Error) bool {
		return err.Message == other.Message && slices.Equal(err.Path, other.Path)
	}
}

// nulledBy returns the start of a path, up to the first null.
func nulledBy(data any, path ast.Path) ast.Path {
	for i, step := range path {
		switch parent := data.(type) {
		case map[string]any:
			data = parent[string(step.(ast.PathName))]
		case []any:
			data = parent[step.(ast.PathIndex)]
		default:
			return path[:i]
		}
	}
	return path
}

// CompareOutage returns how a gateway's response, with one subgraph down, differs from the
// reference's by more than it must: each value is the true one, or a null that an error explains.
func CompareOutage(gateway, reference []byte, down string) error {
	var got, want struct {
		Data   any
		Errors gqlerror.List
	}
	if err := errors.Join(json.Unmarshal(gateway, &got), json.Unmarshal(reference, &want)); err != nil {
		return err
	}
	var explained []ast.Path
	for _, err := range got.Errors {
		if err.Extensions["service"] != down {
			return fmt.Errorf("the error %q does not name %s", err.Message, down)
		}
		explained = append(explained, nulledBy(got.Data, err.Path))
	}
	return subset(got.Data, want.Data, ast.Path{}, explained)
}

func subset(got, want any, path ast.Path, explained []ast.Path) (err error) {
	switch got := got.(type) {
	case nil:
		if want == nil || slices.ContainsFunc(explained, func(at ast.Path) bool { return slices.Equal(at, path) }) {
			return nil
		}
	case map[string]any:
		if members, ok := want.(map[string]any); ok && len(members) == len(got) {
			for name, member := range got {
				err = errors.Join(err, subset(member, members[name], append(path, ast.PathName(name)), explained))
			}
			return err
		}
	case []any:
		if items, ok := want.([]any); ok && len(items) == len(got) {
			for i, item := range got {
				err = errors.Join(err, subset(item, items[i], append(path, ast.PathIndex(i)), explained))
			}
			return err
		}
	default:
		if got == want {
			return nil
		}
	}
	return fmt.Errorf("%v is %v, not %v", path, got, want)
}
