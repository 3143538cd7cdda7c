package tenants_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
)

// readsNoRows lists the links that give every tenant the same answer. What lies beyond them is tried.
var readsNoRows = []string{"Query.retention", "Query.run", "Query.attempt", "Query.project", "Query.assetRelease"}

// given holds the values of arguments that name nothing, by argument or by type.
var given = map[string]string{
	"last":           "5",
	"TimeRange":      fmt.Sprintf("{from: %q}", time.Now().AddDate(0, -3, 0).UTC().Format(time.RFC3339)),
	"PlacementInput": `{deploymentId: "chat", model: "coder-32b", vramGb: 8}`,
}

// shownBy gives the path from an object to the value for a filter, where the filter's name does not.
var shownBy = map[string]string{
	"Tool.toolIdPrefix":          "toolId",
	"ChangeProposal.pullRequest": "pullRequestRef",
	"ChangeProposal.commit":      "headCommit",
	"PipelineRun.pullRequest":    "proposal.pullRequestRef",
	"LeaseWait.poolId":           "lease.poolId",
	"LeaseWait.projectId":        "lease.project.id",
}

// neverMatches lists the filters with which not even the owner can find anything.
var neverMatches = []string{
	"AssetRelease.rollouts(filter.targetReleaseId)", // a rollout has one target or the other
	// These need services that ask each other. TestAStrangerLearnsNothingFromTheSameCommits, in ../runs, tries them.
	"AssetRelease.rollouts(filter.madeByRelease)", "RolloutGateFailure.proposal",
}

// needs names a filter that another must go with.
var needs = map[string]string{"toolVersion": "toolId"}

type object = map[string]any

// reader tries every link.
type reader struct {
	*sweep
	t     *testing.T
	owner rig.Client
	links []tour.Link
	tries int
	// named holds the values, by argument, that name something of the owner's which the listed objects do not show.
	named map[string][]string
}

func (s *sweep) reader(t *testing.T) *reader {
	return &reader{sweep: s, t: t, owner: s.shared.admin(t, owner), links: tour.Links(s.schema)}
}

func (s *sweep) reads(t *testing.T) {
	r := s.reader(t)
	roles := readRoles(t)
	eachPart(t, func(t *testing.T, part tour.Part) { // for the links that seeded rows lack
		player := tour.NewPlayer(t, &actor{t: t, site: s.shared, schema: s.schema, tenant: owner, roles: roles})
		for _, line := range part.Lines {
			player.Play(line)
		}
	})
	for range 2 { // the script has no line that is refused
		r.owner.Do(`mutation { invocationRequest(input: {idempotencyKey: "absent", projectId: "checkout", runId: "00000000-0000-4000-8000-0000000000c1", callerKind: "Agent",
			toolId: "absent", toolVersion: "1", declaredClass: READ, arguments: {}}) { userErrors { code field message } } }`, nil).Refused("NOT_FOUND", "input.toolId")
	}
	r.failAChannel()
	r.learnNames()
	for _, l := range r.links {
		r.follow(l)
	}
	r.feeds()
	r.checkNothingEscapes()
	t.Logf("%d links, %d queries", len(r.links), r.tries)
}

// failAChannel adds one whose address the sender refuses.
func (r *reader) failAChannel() {
	id := command(r.owner, `notificationChannelCreate(input: {name: "failing", kind: WEBHOOK, url: "http://127.0.0.1:0/", topics: [RUN_STOPPED]})`, "channel { id }").Text("it.channel.id")
	for range 3 {
		command(r.owner, fmt.Sprintf("notificationChannelTest(id: %q)", id), "")
	}
	rig.Eventually(r.t, "the channel fails", func() bool {
		return strings.Contains(r.owner.Do(`{ notificationsAttention { items { name } } }`, nil).String(), "failing")
	})
}

func (r *reader) learnNames() {
	found := r.owner.Do(`{ rollouts(filter: {states: [HALTED]}, first: 1000) { nodes { changes {
		commit proposal { agentRelease { id } } run { invocations(filter: {states: [SUCCEEDED]}, first: 1) { nodes { toolId toolVersion } } } } } } }`, nil).OK()
	first := func(path string) string { return found.Texts("rollouts.nodes.*.changes.*." + path)[0] }
	r.named = map[string][]string{
		"commits":       {fmt.Sprintf("[%q]", first("commit"))},
		"madeByRelease": {fmt.Sprintf("%q", first("proposal.agentRelease.id"))},
		"madeWithTool":  {fmt.Sprintf("%q", first("run.invocations.nodes.*.toolId")+"@"+first("run.invocations.nodes.*.toolVersion"))},
	}
}

// checkNothingEscapes looks for what the schema has beyond links and leaves without arguments.
func (r *reader) checkNothingEscapes() {
	reached := map[string]bool{"Query": true, "Mutation": true, "Subscription": true, "PageInfo": true, "UserError": true, "FeedPage": true, "FeedHead": true, "SkippedTool": true,
		"ToolRulePreview": true, "ToolRuleDifference": true, "McpToolStanding": true}
	for _, l := range r.links {
		reached[l.Target().Name], reached[l.Field.Type.Name()] = true, true
		if l.IsList() {
			reached[r.schema.Types[l.Field.Type.Name()].Fields.ForName("edges").Type.Name()] = true
		}
	}
	for _, field := range slices.Concat(r.schema.Mutation.Fields, r.schema.Subscription.Fields) {
		reached[field.Type.Name()] = true
	}
	for name, definition := range r.schema.Types {
		if definition.BuiltIn || !definition.IsCompositeType() {
			continue
		}
		if !reached[name] || definition.IsAbstractType() {
			r.t.Errorf("the sweep has no way to try the type %s", name)
		}
		for _, field := range definition.Fields {
			if leaf := r.schema.Types[field.Type.Name()].IsLeafType(); leaf && (len(field.Arguments) > 0 || definition == r.schema.Query) {
				r.t.Errorf("the sweep has no way to try %s.%s", name, field.Name)
			}
		}
	}
}

// fields is every leaf of a type, the ids of what it links to, and the values that are a part of it.
func (r *reader) fields(of *ast.Definition) string {
	fields := tour.Leaves(r.schema, of)
	for _, field := range of.Fields {
		switch target := r.schema.Types[field.Type.Name()]; {
		case target.Fields.ForName("id") != nil:
			fields += " " + field.Name + " { id }"
		case of.Fields.ForName("id") == nil && len(target.Fields) > 0 && len(field.Arguments) == 0:
			fields += " " + field.Name + " { " + tour.Leaves(r.schema, target) + " }"
		}
	}
	for _, filter := range slices.Sorted(maps.Keys(shownBy)) {
		if path := shownBy[filter]; strings.HasPrefix(filter, of.Name+".") {
			fields += " " + strings.ReplaceAll(path, ".", " { ") + strings.Repeat(" }", strings.Count(path, "."))
		}
	}
	return fields
}

// field is a link under the alias _it. A list has its count and cursors, which with arguments are all that is asked of it.
func (r *reader) field(l tour.Link, arguments ...string) string {
	call, selection := l.Field.Name, r.fields(l.Target())
	if len(arguments) > 0 {
		call += "(" + strings.Join(arguments, ", ") + ")"
	}
	if l.IsList() {
		if len(arguments) > 0 {
			selection = "__typename"
		}
		selection = "totalCount edges { cursor } pageInfo { " + tour.Leaves(r.schema, r.schema.Types["PageInfo"]) + " } nodes { " + selection + " }"
	}
	return "_it: " + call + " { " + selection + " }"
}

// holders returns the objects of a response that have the key _it.
func holders(data any) (found []object) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			found = append(found, holders(item)...)
		}
	case object:
		if _, ok := data["_it"]; ok {
			return []object{data}
		}
		for _, value := range data {
			found = append(found, holders(value)...)
		}
	}
	return found
}

// objectsIn returns the objects that the link _it led to.
func objectsIn(parents ...object) (found []object) {
	for _, parent := range parents {
		items, _ := parent["_it"].([]any)
		if one, ok := parent["_it"].(object); ok {
			if items, ok = one["nodes"].([]any); !ok {
				items = []any{one}
			}
		}
		for _, item := range items {
			found = append(found, item.(object))
		}
	}
	return found
}

// objects returns some of the owner's objects of a type.
func (r *reader) objects(of string) []object {
	for _, l := range r.links {
		if l.Target().Name == of && !isByKey(l) {
			if found := objectsIn(holders(r.owner.Do(l.InParents(r.runs, r.field(l)), nil).OK().Data)...); len(found) > 0 {
				return found
			}
		}
	}
	r.t.Fatalf("%s has no %s to try", owner, of)
	return nil
}

// isByKey holds for a link whose arguments are fields of the object that it finds.
func isByKey(l tour.Link) bool {
	return len(l.Field.Arguments) > 0 && !slices.ContainsFunc(l.Field.Arguments, func(argument *ast.ArgumentDefinition) bool {
		return !argument.Type.NonNull || argument.Type.Elem != nil || l.Target().Fields.ForName(argument.Name) == nil
	})
}

func keyOf(l tour.Link, of object) (arguments []string) {
	for _, argument := range l.Field.Arguments {
		arguments = append(arguments, argument.Name+": "+string(graph.EncodeJSON(of[argument.Name])))
	}
	return arguments
}

// try has the strangers send queries with which the owner finds something that a tenant without
// rows does not, until enough have been such.
func (r *reader) try(what string, queries ...string) {
	meaningful, enough := 0, rig.Soak(1, 3)
	for _, query := range queries {
		own := r.owner.Do(query, nil).OK()
		if len(objectsIn(holders(own.Data)...)) == 0 && !strings.Contains(own.String(), `"hasPreviousPage":true`) {
			continue
		}
		r.tries++
		if r.looksMissing(r.t, what, front, query, nil).String() != own.String() || slices.Contains(readsNoRows, what) {
			meaningful++
		}
		if meaningful == enough {
			break
		}
	}
	if meaningful == 0 && !slices.Contains(neverMatches, what) {
		r.t.Errorf("the sweep has no way to try %s: %s finds nothing of its own with %.200q", what, owner, queries[:min(1, len(queries))])
	}
}

// follow tries a link under every parent that lists lead to, and then under some that are named by
// the owner's keys, with each argument.
func (r *reader) follow(l tour.Link) {
	if isByKey(l) {
		var queries []string
		for _, each := range r.objects(l.Target().Name) {
			queries = append(queries, l.InParents(r.runs, r.field(l, keyOf(l, each)...)))
		}
		r.try(l.String(), queries...)
		return
	}
	var required []string
	for _, argument := range l.Field.Arguments {
		if argument.Type.NonNull && argument.DefaultValue == nil {
			values := r.givenFor(argument.Name, argument.Type)
			if len(values) == 0 {
				r.t.Errorf("the sweep has no way to try %s(%s)", l, argument.Name)
				return
			}
			required = append(required, argument.Name+": "+values[0])
		}
	}
	r.try(l.String(), l.InParents(r.runs, r.field(l, required...)))

	parents := holders(r.owner.Do(l.InParents(r.runs, tour.Leaves(r.schema, l.Parent)+" "+r.field(l, required...)), nil).OK().Data)
	slices.SortStableFunc(parents, func(a, b object) int { return len(objectsIn(b)) - len(objectsIn(a)) })
	entry := slices.IndexFunc(r.links, func(root tour.Link) bool { return root.IsRoot() && root.Target() == l.Parent && isByKey(root) })
	under := func(parent object, arguments ...string) string {
		field := r.field(l, slices.Concat(required, arguments)...)
		if entry < 0 {
			return l.InParents(r.runs, field)
		}
		return fmt.Sprintf("{ %s(%s) { %s } }", r.links[entry].Field.Name, strings.Join(keyOf(r.links[entry], parent), ", "), field)
	}
	parents = slices.DeleteFunc(parents, func(parent object) bool { return len(objectsIn(parent)) == 0 })
	if entry >= 0 {
		var queries []string
		for _, parent := range parents {
			queries = append(queries, under(parent))
		}
		r.try(l.String(), queries...)
	}
	for _, argument := range l.Field.Arguments {
		if !argument.Type.NonNull || argument.DefaultValue != nil {
			r.tryArgument(l, argument, parents, under)
		}
	}
}

func (r *reader) tryArgument(l tour.Link, argument *ast.ArgumentDefinition, parents []object, under func(object, ...string) string) {
	try := func(path string, values func(parent object) []string) {
		var queries []string
		for _, parent := range parents {
			for _, value := range values(parent) {
				if query := under(parent, argument.Name+": "+value); !slices.Contains(queries, query) {
					queries = append(queries, query)
				}
			}
		}
		r.try(fmt.Sprintf("%s(%s)", l, path), queries...)
	}
	switch argument.Name {
	case "first":
		try("first", func(object) []string { return []string{"1"} })
	case "after":
		try("after", func(parent object) []string {
			return []string{fmt.Sprintf("%q", tour.Collect(parent["_it"].(object)["edges"], "cursor")[0])}
		})
	case "filter":
		for _, filter := range r.schema.Types[argument.Type.Name()].Fields {
			try("filter."+filter.Name, func(parent object) (values []string) {
				for _, value := range r.filterValues(filter, objectsIn(parent)) {
					values = append(values, "{"+filter.Name+": "+value+"}")
				}
				return values
			})
		}
	default:
		try(argument.Name, func(object) []string { return r.givenFor(argument.Name, argument.Type) })
	}
}

func (r *reader) givenFor(name string, of *ast.Type) []string {
	return slices.DeleteFunc(append([]string{given[name], given[of.Name()]}, r.named[name]...), func(value string) bool { return value == "" })
}

// filterValues returns values that may match one of the objects.
func (r *reader) filterValues(filter *ast.FieldDefinition, objects []object) []string {
	var members []string
	for _, member := range r.schema.Types[filter.Type.Name()].EnumValues {
		members = append(members, member.Name)
	}
	switch {
	case members != nil && filter.Type.Elem != nil:
		return []string{fmt.Sprint(members)}
	case members != nil:
		return members
	case filter.Type.Name() == "Boolean":
		return []string{"true", "false"}
	}
	for _, each := range objects {
		if filter.Name == "ids" || filter.Name == "idMatch" {
			return []string{valueOf(each, "id")}
		}
		if value := valueOf(each, filter.Name); value != "" {
			if other := needs[filter.Name]; other != "" {
				value += ", " + other + ": " + valueOf(each, other)
			}
			return []string{value}
		}
	}
	return r.givenFor(filter.Name, filter.Type)
}

// valueOf returns, as a literal, what an object has for a filter: a field of its own, or the id of a link.
func valueOf(each object, filter string) string {
	for _, path := range []string{shownBy[fmt.Sprint(each["__typename"], ".", filter)], filter, strings.TrimSuffix(filter, "Id") + ".id"} {
		var value any = each
		for step := range strings.SplitSeq(path, ".") {
			linked, _ := value.(object)
			value = linked[step]
		}
		switch value.(type) {
		case string, json.Number:
			return string(graph.EncodeJSON(value))
		}
	}
	return ""
}
