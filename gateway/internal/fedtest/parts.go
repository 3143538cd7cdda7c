package fedtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

type part struct {
	Data    any
	Errors  gqlerror.List
	Pending []struct {
		ID   string
		Path ast.Path
	}
	Incremental []struct {
		ID            string
		Path, SubPath ast.Path
		Data          map[string]any
		Errors        gqlerror.List
	}
	Completed []struct {
		ID     string
		Errors gqlerror.List
	}
	HasNext *bool
}

// Merged is what a client has after the last part.
type Merged struct {
	Data   any
	Errors gqlerror.List
	// Failed means that a deferred fragment was not delivered.
	Failed bool
}

// Merge puts together the parts of a response in either format, and fails if they break its rules.
func Merge(parts [][]byte) (m Merged, err error) {
	pending := map[string]ast.Path{}
	for i, text := range parts {
		var p part
		if err := json.Unmarshal(text, &p); err != nil {
			return m, err
		}
		if more := i < len(parts)-1; more != (p.HasNext != nil && *p.HasNext) {
			return m, fmt.Errorf("part %d has the wrong hasNext", i)
		}
		if i == 0 {
			m.Data, m.Errors = p.Data, p.Errors
		}
		for _, announced := range p.Pending {
			pending[announced.ID] = announced.Path
		}
		for _, increment := range p.Incremental {
			base, open := pending[increment.ID]
			if increment.ID != "" && !open {
				return m, fmt.Errorf("%s is not pending", increment.ID)
			}
			m.Errors, m.Failed = append(m.Errors, increment.Errors...), m.Failed || increment.Data == nil
			if err := addAt(m.Data, slices.Concat(base, increment.Path, increment.SubPath), increment.Data); err != nil {
				return m, err
			}
		}
		for _, completed := range p.Completed {
			if _, open := pending[completed.ID]; !open {
				return m, fmt.Errorf("%s is not pending", completed.ID)
			}
			delete(pending, completed.ID)
			m.Errors, m.Failed = append(m.Errors, completed.Errors...), m.Failed || completed.Errors != nil
		}
	}
	if len(pending) > 0 {
		return m, fmt.Errorf("%v never completed", pending)
	}
	return m, nil
}

func addAt(data any, path ast.Path, members map[string]any) error {
	for _, step := range path {
		if items, ok := data.([]any); ok {
			data = items[step.(ast.PathIndex)]
		} else if object, ok := data.(map[string]any); ok {
			data = object[string(step.(ast.PathName))]
		}
	}
	object, ok := data.(map[string]any)
	if !ok {
		return fmt.Errorf("there is no object at %v", path)
	}
	for name, member := range members {
		if _, had := object[name]; had {
			return fmt.Errorf("%s came twice at %v", name, path)
		}
		object[name] = member
	}
	return nil
}

// Compare returns how the merged parts differ from the reference's whole response. They are the same, unless a
// fragment failed: then its fields are missing, and its null has not replaced what the client already had.
func (m Merged) Compare(reference []byte) error {
	var want struct {
		Data   any
		Errors gqlerror.List
	}
	if err := json.Unmarshal(reference, &want); err != nil {
		return err
	}
	for _, err := range m.Errors {
		if !slices.ContainsFunc(want.Errors, sameAs(err)) {
			return fmt.Errorf("the error %q at %v is one too many", err.Message, err.Path)
		}
	}
	if len(want.Errors) > 0 && len(m.Errors) == 0 {
		return errors.New("the errors are missing")
	}
	if m.Failed && !agrees(m.Data, want.Data) || !m.Failed && !reflect.DeepEqual(m.Data, want.Data) {
		return errors.New("the data differs")
	}
	return nil
}

func agrees(got, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		members, ok := got.(map[string]any)
		for name, member := range members {
			ok = ok && agrees(member, want[name])
		}
		return ok
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(items, want, agrees)
	}
	return got == want
}
