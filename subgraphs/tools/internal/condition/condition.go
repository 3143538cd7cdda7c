// Package condition compiles and evaluates the CEL of a tenant's rules.
package condition

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"github.com/rungraph/rungraph/internal/kernel/cache"
)

// costLimit is in CEL's own units, of which a comparison takes one.
const costLimit = 200_000

// Call is what a condition sees. Its functions are called only if the condition needs them.
type Call struct {
	Tool, Server, Name, Class    string
	Project, Environment, Caller string
	Args                         func() any
	// Used is nil for a call with no run.
	Used func() ([]string, error)
}

// ResolveName implements cel.Activation.
func (c *Call) ResolveName(name string) (any, bool) {
	switch name {
	case "tool.id":
		return c.Tool, true
	case "tool.server":
		return c.Server, true
	case "tool.name":
		return c.Name, true
	case "tool.class":
		return c.Class, true
	case "project":
		return c.Project, true
	case "environment":
		return c.Environment, true
	case "caller":
		return c.Caller, true
	case "args":
		return c.Args(), true
	case "run.used":
		if c.Used == nil {
			return types.NewErr("the call has no run"), true
		}
		used, err := c.Used()
		if err != nil {
			return types.WrapErr(err), true
		}
		return used, true
	}
	return nil, false
}

// Parent implements cel.Activation.
func (*Call) Parent() cel.Activation { return nil }

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		ext.Strings(), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals()),
		cel.Variable("args", cel.DynType), cel.Variable("run.used", cel.ListType(cel.StringType)),
		cel.Function("within", cel.Overload("within_string_string", []*cel.Type{cel.StringType, cel.StringType}, cel.BoolType, cel.BinaryBinding(within))),
	}
	for _, name := range []string{"tool.id", "tool.server", "tool.name", "tool.class", "project", "environment", "caller"} {
		options = append(options, cel.Variable(name, cel.StringType))
	}
	return cel.NewEnv(options...)
})

func within(file, folder ref.Val) ref.Val {
	var cleaned [2]string
	for i, value := range []ref.Val{file, folder} {
		text := string(value.(types.String))
		if !path.IsAbs(text) || strings.ContainsAny(text, "\\\x00") {
			return types.NewErr("within takes only absolute paths, with forward slashes")
		}
		cleaned[i] = strings.TrimSuffix(path.Clean(text), "/") + "/"
	}
	return types.Bool(strings.HasPrefix(cleaned[0], cleaned[1]))
}

// programs counts each as one.
var programs = cache.New[string, cel.Program](4096)

func compile(text string) (cel.Program, error) {
	if program, ok := programs.Get(text); ok {
		return program, nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(text)
	if problems := issues.Errors(); len(problems) > 0 {
		return nil, fmt.Errorf("line %d, column %d: %s", problems[0].Location.Line(), problems[0].Location.Column()+1, problems[0].Message)
	}
	if kind := checked.OutputType(); !kind.IsExactType(cel.BoolType) && !kind.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("it gives %s, and must give true or false", kind)
	}
	program, err := env.Program(checked, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize))
	if err == nil {
		programs.Put(text, program, 1)
	}
	return program, err
}

// Check returns what is wrong with a condition's text.
func Check(text string) error {
	_, err := compile(text)
	return err
}

// Holds evaluates a condition. Its error may quote the call's arguments.
func Holds(text string, call *Call) (bool, error) {
	program, err := compile(text)
	if err != nil {
		return false, err
	}
	value, _, err := program.Eval(call)
	if err != nil {
		return false, err
	}
	holds, ok := value.(types.Bool)
	if !ok {
		return false, errors.New("it gave neither true nor false")
	}
	return bool(holds), nil
}

// harmless lists the beginnings of the errors that hold nothing of a call's.
var harmless = []string{"the call has no run", "within takes only", "it gave neither", "no such overload", "operation cancelled"}

// Why puts an error of Holds in words that can be stored.
func Why(text string, err error) string {
	message := err.Error()
	if key, ok := strings.CutPrefix(message, "no such key: "); ok && strings.Contains(text, key) {
		return "the arguments have no " + key
	}
	for _, beginning := range harmless {
		if strings.HasPrefix(message, beginning) {
			return message
		}
	}
	return "an argument is not what it expects"
}
