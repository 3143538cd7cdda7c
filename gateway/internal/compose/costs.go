package compose

import (
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
)

// costsOf merges @cost and @listSize so that the estimate is as high as any subgraph would make it.
func costsOf(places []declaration) (list ast.DirectiveList) {
	if weight := greatest(places, dirCost, "weight"); weight != nil {
		list = append(list, newUse("cost").with("weight", weight).Directive)
	}
	sized := marked(places, dirListSize)
	if len(sized) == 0 {
		return list
	}
	u := newUse("listSize")
	if size := greatest(sized, dirListSize, "assumedSize"); size != nil {
		u.with("assumedSize", size)
	}
	for _, name := range []string{"slicingArguments", "sizedFields"} {
		var names []string
		for _, d := range sized {
			names = union(names, texts(d.directives.ForName(dirListSize), name)...)
		}
		if names != nil {
			u.with(name, listValue(each(names, stringValue)))
		}
	}
	const one = "requireOneSlicingArgument"
	u.with(one, boolValue(every(sized, func(d declaration) bool { return argument(d.directives.ForName(dirListSize), one) != "false" })))
	return append(list, u.Directive)
}

func greatest(places []declaration, directive, name string) (value *ast.Value) {
	var most int
	for _, d := range places {
		text := argument(d.directives.ForName(directive), name)
		if number, err := strconv.Atoi(text); err == nil && (value == nil || number > most) {
			most, value = number, &ast.Value{Kind: ast.IntValue, Raw: text}
		}
	}
	return value
}
