package validation

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// CheckTypes finds unknown fields, wrong types, values outside an enum and missing fields. Null fits any type.
func CheckTypes(object manifest.ID, root *node.Node, place schema.Place) []Fault {
	v := walker{object: object, root: root}
	v.value(root, place)
	return v.faults
}

// walker checks a value against its schema.Type, and Kubernetes' own types also against their rules.
type walker struct {
	object manifest.ID
	root   *node.Node
	// isBuiltin is true for one of Kubernetes' own kinds. The rules apply only there.
	isBuiltin bool
	// skipped is a value that is not to be checked, or nil.
	skipped *node.Node
	// steps lead to the current value. They become a path only when there is a fault to report.
	steps  []step
	faults []Fault
}

// step is a map key, or else an item of the list at a place.
type step struct {
	name  string
	list  schema.Place
	item  *node.Node
	index int
}

func (v *walker) path() change.Path {
	var path change.Path
	for _, each := range v.steps {
		if each.item == nil {
			path = path.Field(each.name)
		} else {
			path = each.list.ItemPath(path, each.item, each.index)
		}
	}
	return path
}

func (v *walker) report(line int, hint, format string, args ...any) {
	v.faults = append(v.faults, Fault{Path: v.path(), Line: line, Message: fmt.Sprintf(format, args...), Hint: hint, Kind: format})
}

func (v *walker) enter(each step, value *node.Node, place schema.Place) {
	v.steps = append(v.steps, each)
	v.value(value, place)
	v.steps = v.steps[:len(v.steps)-1]
}

func (v *walker) value(value *node.Node, place schema.Place) {
	t := place.Type()
	switch {
	case value.Absent() || value.IsUnresolved() || value == v.skipped:
	case t == nil && place.IsResource():
		v.enter(step{name: "metadata"}, value.Get("metadata"), place.Field("metadata"))
	case t == nil:
	case !t.Allows(value):
		v.faults = append(v.faults, wrongType(v.object, v.path(), value, t))
	case value.Kind == node.Map:
		v.fields(value, place)
		v.content(value, place)
	default:
		for i, item := range value.Items {
			v.enter(step{list: place, item: item, index: i}, item, place.Item())
		}
		v.encoding(value, t)
		v.content(value, place)
	}
}

// header checks the kind and the metadata, which need no schema.
func (v *walker) header(place schema.Place) {
	if place.Type() == nil {
		v.kind()
	}
	if metadata := v.root.Get("metadata"); metadata.Is(node.Map) {
		v.steps = []step{{name: "metadata"}}
		v.apply(rules["metadata"], metadata)
		if isCustom(place) {
			v.apply([]rule{subdomain("name")}, metadata)
		}
	}
}

// kind looks for a typo in a kind that no schema describes.
func (v *walker) kind() {
	given, object := v.root.Get("apiVersion"), manifest.Describe(v.root)
	if apiVersion, kind := schema.MeantKind(object.ID); kind != "" && !given.IsUnresolved() {
		v.report(given.Line(), fmt.Sprintf("did you mean apiVersion: %s, kind: %s?", apiVersion, kind), "%s has no kind %s", given.Value(), object.Kind)
	}
}

func (v *walker) show(value *node.Node) string { return change.Show(v.object, v.path(), value) }

// encoding checks that a scalar can be decoded into its Go type.
func (v *walker) encoding(value *node.Node, t *schema.Type) {
	var err error
	var wanted string
	switch {
	case t.Kind == schema.Quantity:
		_, err = resource.ParseQuantity(strings.TrimSpace(value.Value()))
		wanted = "a quantity, such as 500m, 512Mi or 2G"
	case t.Format == "int32" && t.Kind == schema.Integer:
		_, err = strconv.ParseInt(value.Value(), 10, 32)
		wanted = "an integer of 32 bits"
	case t.Format == "byte" && t.IsBuiltin():
		_, err = base64.StdEncoding.DecodeString(value.Text)
		wanted = "base64"
	case t.Format == "date-time" && t.IsBuiltin():
		_, err = time.Parse(time.RFC3339, value.Text)
		wanted = "a time, such as 2031-04-05T12:00:00Z"
	}
	if err != nil {
		v.report(value.Line(), "", Undecodable, v.show(value), wanted)
	}
}

// content checks a value of the right type. It skips the status, which the API server drops first.
func (v *walker) content(value *node.Node, place schema.Place) {
	if len(v.steps) > 0 && v.steps[0].name == "status" {
		return
	}
	t := place.Type()
	if !inEnum(value, t) {
		v.report(value.Line(), "it must be one of: "+diag.Join(node.NewList(t.Enum...).Strings()), "%s is not allowed", v.show(value))
	}
	if value.Kind == node.Map {
		v.presence(value, place)
	}
	if v.isBuiltin && t.Name != "" {
		v.apply(rules[t.Name], value)
	}
}

// inEnum lets the empty string pass in Kubernetes' own types, where it means the default.
func inEnum(value *node.Node, t *schema.Type) bool {
	return len(t.Enum) == 0 || t.IsBuiltin() && value.Text == "" ||
		slices.ContainsFunc(t.Enum, func(allowed *node.Node) bool { return node.Equal(allowed, value) })
}

func (v *walker) presence(value *node.Node, place schema.Place) {
	t := place.Type()
	for _, name := range t.Required {
		given := value.Get(name)
		isEmpty := t.IsBuiltin() && (given.Is(node.String) && given.Text == "" || given.Is(node.List) && len(given.Items) == 0)
		if declared := t.Fields[name]; (given.Absent() || isEmpty) && (declared == nil || declared.Default == nil) {
			v.report(value.Line(), "", "the required field %q is missing", name)
		}
	}
	for _, name := range t.Implied {
		if value.Get(name).Absent() {
			v.enter(step{name: name}, node.NewMap(), place.Field(name))
		}
	}
}

func wrongType(object manifest.ID, path change.Path, value *node.Node, t *schema.Type) Fault {
	wanted := "a " + string(t.Kind)
	switch t.Kind {
	case schema.Object:
		wanted = "a map"
	case schema.Array:
		wanted = "a list"
	case schema.Integer:
		wanted = "an integer"
	case schema.IntOrString:
		wanted = "an integer or a string"
	default:
	}
	fault := Fault{Path: path, Line: value.Line(), Kind: WrongType}
	if !value.IsScalar() || value.Absent() {
		fault.Message = fmt.Sprintf("this must be %s, not %s", wanted, value.Kind)
		return fault
	}
	fault.Message = fmt.Sprintf("this must be %s, but %s is %s", wanted, change.Show(object, path, value), value.Kind)
	if t.Kind == schema.String {
		fault.Hint = "put quotes around it"
	}
	return fault
}

// WrongType is the Kind of a fault about a value of another type than its field has.
const WrongType = "wrong type"

// Undecodable is the Kind of a fault about text that is not the quantity, time or base64 that its field needs.
const Undecodable = "%s is not %s"

func unknownField(path change.Path, key *node.Node, known []string) Fault {
	const kind = "unknown field %q"
	name := path.Last().Name
	return Fault{Path: path, Line: key.Line(), Message: fmt.Sprintf(kind, name), Hint: diag.Suggest(name, known), Kind: kind, Unknown: true}
}

func (v *walker) fields(value *node.Node, place schema.Place) {
	t := place.Type()
	for _, field := range value.Fields {
		implied := place.IsResource() && slices.Contains([]string{"apiVersion", "kind", "metadata"}, field.Name)
		if t.Field(field.Name) != nil || implied {
			v.enter(step{name: field.Name}, field.Value, place.Field(field.Name))
		} else if t.Kind == schema.Object && !t.Open && !field.Key.IsPlaceholder() {
			v.faults = append(v.faults, unknownField(v.path().Field(field.Name), field.Key, slices.Collect(maps.Keys(t.Fields))))
		}
	}
}
