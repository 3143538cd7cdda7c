// Package claims decides names, such as policies, by CEL expressions over a token's claims.
package claims

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// costLimit is in CEL's own units, of which a comparison takes one.
const costLimit = 100_000

// Tests holds an expression for each name.
type Tests map[string]cel.Program

// Compile returns an error for each expression that is wrong, under its setting in a section of the config.
func Compile(section string, expressions map[string]string) (Tests, error) {
	if len(expressions) == 0 {
		return nil, nil
	}
	env, err := cel.NewEnv(ext.Strings(), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals()), cel.Variable("claims", cel.MapType(cel.StringType, cel.DynType)))
	if err != nil {
		return nil, err
	}
	tests := Tests{}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		if tests[name], err = compile(env, expressions[name]); err != nil {
			problems = append(problems, fmt.Errorf("%s.%s: %w", section, name, err))
		}
	}
	return tests, errors.Join(problems...)
}

func compile(env *cel.Env, text string) (cel.Program, error) {
	checked, issues := env.Compile(text)
	if problems := issues.Errors(); len(problems) > 0 {
		return nil, fmt.Errorf("column %d: %s", problems[0].Location.Column()+1, problems[0].Message)
	}
	if kind := checked.OutputType(); !kind.IsExactType(cel.BoolType) && !kind.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("it gives %s, and must give true or false", kind)
	}
	return env.Program(checked, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize))
}

// Holding returns those of names whose expressions give true. One that is missing or fails does not.
// An anonymous caller has no claims.
func (t Tests) Holding(names []string, caller *wire.Identity) (holding []string) {
	if len(names) == 0 {
		return nil
	}
	variables := map[string]any{"claims": map[string]any{}}
	if caller != nil && caller.Claims != nil {
		variables["claims"] = caller.Claims
	}
	for _, name := range names {
		if program := t[name]; program != nil {
			if value, _, err := program.Eval(variables); err == nil && value == types.True {
				holding = append(holding, name)
			}
		}
	}
	return holding
}
