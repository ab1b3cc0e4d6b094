package release

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// checks collects the test operations that hold an object in helm-controller to what the render saw. They all run
// before the first change, and so use the old indexes.
type checks struct {
	patched Patched
	// versions are the object's trees in the other runs.
	versions []*node.Node
	// unknownTexts may not be written: they are secret or random.
	unknownTexts []string

	tests    []operation
	tested   map[string]bool
	problems diag.List
}

// isKnown reports whether every run has that value there, and it may be written down.
func (c *checks) isKnown(at pointer, value *node.Node) bool {
	if !value.Absent() && change.IsSecret(c.patched.ID, at.path) || c.holdsUnknown(value) {
		return false
	}
	return !slices.ContainsFunc(c.versions, func(root *node.Node) bool {
		other := at.find(root)
		return other.Absent() != value.Absent() || !value.Absent() && !node.Equal(other, value)
	})
}

func (c *checks) holdsUnknown(value *node.Node) bool {
	return value.Any(func(scalar *node.Node) bool {
		return scalar.Is(node.String) && !c.patched.States(scalar) &&
			slices.ContainsFunc(c.unknownTexts, func(text string) bool { return strings.Contains(scalar.Text, text) })
	})
}

func (c *checks) add(test operation) {
	if key := test.at.String(); !c.tested[key] {
		c.tested[key], c.tests = true, append(c.tests, test)
	}
}

// expect tests a value if it is known, and reports whether it is.
func (c *checks) expect(at pointer, value *node.Node) bool {
	if !c.isKnown(at, value) {
		return false
	}
	if value.Absent() {
		value = node.NewPlain("null") // which also matches a missing key
	}
	c.add(operation{op: "test", at: at, value: value})
	return true
}

// require tests a value that a step started from.
func (c *checks) require(at pointer, value *node.Node) {
	if !c.expect(at, value) {
		c.fail(at, "a step starts from this value, which is secret, random or not known until helm-controller runs",
			"set the whole value with a patch, state it in the release's values, or exclude the release in helmReleases")
	}
}

// identify tests that a list's item is the one that the render saw at that index.
func (c *checks) identify(at pointer, item *node.Node) {
	if name := item.Get("name"); name.IsScalar() && c.expect(at.field("name"), name) {
		return
	}
	identified := false
	for _, field := range item.Entries() {
		identified = field.Value.IsScalar() && c.expect(at.field(field.Name), field.Value) || identified
	}
	if !identified {
		c.require(at, item)
	}
}

// requireLength tests that a list has no further item. JSON patch has no such test, so it appends a marker and tests its index.
func (c *checks) requireLength(at pointer, list *node.Node) {
	marker := node.NewString("end")
	c.add(operation{op: "add", at: at.end(), value: marker})
	c.add(operation{op: "test", at: at.item(len(list.Items), marker), value: marker})
}

// refuseUnknown is for a value that a change writes.
func (c *checks) refuseUnknown(at pointer, value *node.Node) {
	switch {
	case change.IsSecret(c.patched.ID, at.path):
		c.fail(at, "a Secret's value would be written into the HelmRelease", "give it to the chart through the release's valuesFrom")
	case c.holdsUnknown(value):
		c.fail(at, "a secret or random value would be written into the HelmRelease", "state the whole value in the patch")
	}
}

func (c *checks) fail(at pointer, message, hint string) {
	problem := diag.Errorf(c.patched.Start, "%s", message).WithHint("%s", hint)
	problem.Object, problem.Field = c.patched.String(), at.path.String()
	if step := c.patched.StepAt(at.path); step != nil {
		problem.Position = step.At
		problem = problem.About(step)
	}
	if !slices.ContainsFunc(c.problems, func(earlier diag.Diagnostic) bool { return earlier.Field == problem.Field }) {
		c.problems = append(c.problems, problem)
	}
}

// follow returns the pointer of a path, and tests the identity of each item on the way. It reports false if the path
// leads nowhere, or through an item that has no known name. The last key may be missing.
func (c *checks) follow(root *node.Node, path change.Path) (at pointer, value *node.Node, ok bool) {
	value = root
	for i, step := range path {
		next := path[i : i+1].Find(value)
		switch {
		case !step.IsItem && value.Is(node.Map):
			at = at.field(step.Name)
		case step.IsItem && next != nil:
			at = at.item(slices.Index(value.Items, next), next)
			if name := next.Get("name"); name != nil && !c.expect(at.field("name"), name) {
				return at, nil, false
			}
		default:
			return at, nil, false
		}
		value = next
	}
	return at, value, true
}

// addGuards tests what the steps relied on without changing it.
func (c *checks) addGuards(root *node.Node) {
	for _, path := range c.patched.ContainerLists {
		at, list, ok := c.follow(root, path)
		switch {
		case ok && list.Is(node.List):
			for i, container := range list.Items {
				c.expect(at.item(i, container).field("name"), container.Get("name"))
			}
			c.requireLength(at, list)
		case ok && list.Absent():
			c.add(operation{op: "test", at: at, value: node.NewPlain("null")})
		}
	}
	for _, path := range c.patched.ReliedOn {
		if at, value, ok := c.follow(root, path); ok {
			c.expect(at, value)
		}
	}
}

// unknownTextsOf returns the strings of the objects that are secret, or that differ in a varied run.
func unknownTextsOf(t *Templated, members []Patched, rootOf func(*manifest.Object) *node.Node) []string {
	texts := slices.Clone(t.SecretTexts)
	for _, member := range members {
		for _, varied := range member.Varied {
			for _, difference := range change.Between(nil, rootOf(member.Object), rootOf(varied)) {
				if difference.Before.Is(node.String) {
					texts = append(texts, difference.Before.Text)
				}
			}
		}
	}
	// A short text turns up by chance.
	const shortest = 6
	return slices.DeleteFunc(texts, func(text string) bool { return len(text) < shortest })
}
