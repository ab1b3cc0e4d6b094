package validation

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/crd"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// translator turns the API server's errors into faults: with a line, a path that names list items by
// key, and no value of a Secret. It drops the errors that a placeholder causes.
type translator struct {
	object manifest.ID
	root   workload.Site
	schema *node.Node
}

// kube-openapi reports these without a field, and names the path in the message.
var (
	choiceError = regexp.MustCompile(`^("(?:[^"\\]|\\.)*") must (?:not )?validate .*\((allOf|anyOf|oneOf|not)\)`)
	rangeError  = regexp.MustCompile(`^Checked value must be of type (.*?) in (.*)$`)
)

func (t translator) faults(errs crd.Errors) []Fault {
	faults := slices.Concat(t.unknownFields(errs.Unknown), t.schemaFaults(errs.Schema))
	for _, err := range errs.Embedded {
		if !t.locate(err.Field).Value.Any(hasUnresolvedEntry) {
			faults = append(faults, t.verbatim(field.ErrorList{err})...)
		}
	}
	faults = append(faults, t.verbatim(errs.Rules)...)
	// The libraries walk Go maps, in random order.
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(strings.Compare(a.Path.String(), b.Path.String()), strings.Compare(a.Message, b.Message), a.Line-b.Line)
	})
	return slices.CompactFunc(faults, func(a, b Fault) bool {
		return a.Line == b.Line && a.Message == b.Message && slices.Equal(a.Path, b.Path)
	})
}

func (t translator) locate(path string) location { return locate(t.root, t.schema, path) }

// show names no map or list by its content, so that a fault in one stays the same when a patch changes another part of it.
func (t translator) show(at location) string {
	if !at.Value.IsScalar() {
		return "this"
	}
	return change.Show(t.object, at.Path, at.Value)
}

func (at location) fault(hint, format string, args ...any) Fault {
	return Fault{Path: at.Path, Line: at.Value.Line(), Message: fmt.Sprintf(format, args...), Hint: hint, Kind: format}
}

func hasUnresolvedEntry(value *node.Node) bool {
	return value.IsUnresolved() || slices.ContainsFunc(value.Entries(), func(entry node.Field) bool { return entry.Key.IsPlaceholder() })
}

func (t translator) unknownFields(paths []string) []Fault {
	var faults []Fault
	for _, path := range paths {
		if at := t.locate(path); !at.key.IsPlaceholder() {
			faults = append(faults, unknownField(at.Path, at.key, at.parent.Get("properties").Names()))
		}
	}
	return faults
}

// verbatim keeps the server's wording, which for a CEL rule is the CRD's.
func (t translator) verbatim(errs field.ErrorList) []Fault {
	const longest = 300
	var faults []Fault
	for _, err := range errs {
		at := t.locate(err.Field)
		message := diag.Shorten(strings.Join(strings.Fields(cmp.Or(err.Detail, err.Type.String())), " "), longest)
		if change.IsSecret(t.object, at.Path) {
			message = "a rule of the CRD refuses this; its message is not shown, since it could hold a secret"
		}
		fault := at.fault("", "%s", message)
		fault.Kind = message
		if at.missing != "" {
			fault.Path = fault.Path.Field(at.missing)
		} else if at.Value.IsScalar() {
			fault.Message = t.show(at) + " is refused: " + message
		}
		faults = append(faults, fault)
	}
	return faults
}

// schemaFaults also drops the errors that only follow from another.
func (t translator) schemaFaults(errs field.ErrorList) []Fault {
	var faults []Fault
	mistyped, undecided := map[string]bool{}, map[string]bool{}
	for _, err := range errs {
		at, choice := t.locateError(err)
		switch {
		case err.Type == field.ErrorTypeTypeInvalid && isMistyped(at):
			mistyped[at.Path.String()] = true
		case choice != "" && choice != "allOf" && dependsOnPlaceholder(at, choice):
			undecided[at.Path.String()] = true
		}
	}
	for _, err := range errs {
		at, choice := t.locateError(err)
		switch {
		case at.Value.IsUnresolved(), isBeneath(at.Path, undecided), choice == "allOf": // each part of allOf has its own error
		case mistyped[at.Path.String()]:
			faults = append(faults, wrongType(t.object, at.Path, at.Value, at.Place.Type()))
		case choice != "":
			faults = append(faults, at.fault("", "%s does not fit the schema's %s", t.show(at), describeChoice(at.schema, choice)))
		case err.Type == field.ErrorTypeRequired:
			faults = append(faults, missingField(at)...)
		default:
			faults = append(faults, t.invalidValue(at, err))
		}
	}
	return faults
}

// locateError also returns the keyword, if the error is that of allOf, anyOf, oneOf or not.
func (t translator) locateError(err *field.Error) (at location, choice string) {
	if match := choiceError.FindStringSubmatch(err.Detail); match != nil {
		path, _ := strconv.Unquote(match[1]) // it was written with %q
		return t.locate(path), match[2]
	}
	if match := rangeError.FindStringSubmatch(err.Detail); match != nil {
		return t.locate(match[2]), ""
	}
	return t.locate(err.Field), ""
}

func isMistyped(at location) bool {
	return at.missing == "" && at.Place.Type() != nil && !at.Place.Type().Allows(at.Value)
}

// dependsOnPlaceholder is false for the usual choice, which only asks which fields are present.
func dependsOnPlaceholder(at location, choice string) bool {
	readsValues := func(schema *node.Node) bool {
		return schema.Get("properties") != nil || schema.Get("items") != nil || schema.Get("enum") != nil
	}
	alternatives := at.schema.Get(choice)
	return hasUnresolvedKey(at.Value) || at.Value.Any(hasUnresolvedEntry) && (alternatives == nil || alternatives.Any(readsValues))
}

func hasUnresolvedKey(value *node.Node) bool { return value.Is(node.Map) && hasUnresolvedEntry(value) }

func isBeneath(path change.Path, paths map[string]bool) bool {
	for length := len(path); length >= 0 && len(paths) > 0; length-- {
		if paths[path[:length].String()] {
			return true
		}
	}
	return false
}

// describeChoice names the fields of the usual choice, in which each alternative requires some.
func describeChoice(schema *node.Node, choice string) string {
	var names []string
	for _, alternative := range schema.Get(choice).Elements() {
		names = append(names, strings.Join(alternative.Get("required").Strings(), " with "))
	}
	switch {
	case len(names) == 0 || slices.Contains(names, ""):
		return "rule " + diag.Shorten(node.Flow(node.NewMap(node.NewField(choice, cmp.Or(schema.Get(choice), node.NewString("..."))))).String(), 200)
	case choice == "oneOf":
		return "choice: exactly one of " + diag.Join(names)
	}
	return "choice: at least one of " + diag.Join(names)
}

// missingField passes over a field that only one alternative of a choice requires: the choice has its own fault.
func missingField(at location) []Fault {
	name := cmp.Or(at.missing, at.Path.Last().Name)
	if at.missing == "" && len(at.Path) > 0 { // it is null, and so was pruned
		at.Path, at.schema = at.Path[:len(at.Path)-1], at.parent
	}
	isAlternative := func(choice string) bool {
		return at.schema.Get(choice).Any(func(schema *node.Node) bool { return slices.Contains(schema.Get("required").Strings(), name) })
	}
	isRequired := slices.Contains(at.schema.Get("required").Strings(), name)
	if hasUnresolvedKey(at.Value) || !isRequired && (isAlternative("oneOf") || isAlternative("anyOf")) {
		return nil
	}
	return []Fault{at.fault("", "the required field %q is missing", name)}
}

func (t translator) invalidValue(at location, err *field.Error) Fault {
	if at.missing != "" {
		return t.verbatim(field.ErrorList{err})[0]
	}
	_, demand, hasDemand := strings.Cut(err.Detail, " in body ")
	switch numbers := rangeError.FindStringSubmatch(err.Detail); {
	case err.Type == field.ErrorTypeDuplicate:
		return t.duplicate(at)
	case err.Type == field.ErrorTypeNotSupported:
		allowed := strings.TrimPrefix(err.Detail, "supported values: ")
		if enum := at.schema.Get("enum"); enum != nil {
			allowed = diag.Join(enum.Strings())
		}
		return at.fault("it must be one of: "+allowed, "%s is not allowed", t.show(at))
	case err.Type == field.ErrorTypeTypeInvalid:
		demand, _, _ = strings.Cut(demand, `: "`) // the value follows
	case numbers != nil:
		demand = "must be of type " + numbers[1]
	case !hasDemand:
		demand = err.Detail
	}
	return at.fault("", "%s %s", t.show(at), demand)
}

// duplicate reports an item that a set, or a list of type map, has twice.
func (t translator) duplicate(item location) Fault {
	identity := change.Show(t.object, item.Path, item.Value)
	if item.Value.Is(node.Map) && item.parent.Get("x-kubernetes-list-map-keys") != nil {
		identity = item.Path.Last().Name
	}
	item.Path = item.Path[:len(item.Path)-1]
	return item.fault("", "two items are %s", identity)
}

// isCoveredByTypes reports whether CheckTypes finds the same fault.
func isCoveredByTypes(err *field.Error) bool {
	return err.Type == field.ErrorTypeRequired || err.Type == field.ErrorTypeNotSupported || err.Type == field.ErrorTypeTypeInvalid ||
		rangeError.MatchString(err.Detail)
}
