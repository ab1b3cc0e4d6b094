package merge

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Strategy is how a patch's items join a list.
type Strategy string

// The strategies.
const (
	Merge   Strategy = "merge"
	Append  Strategy = "append"
	Prepend Strategy = "prepend"
	Replace Strategy = "replace"
	Flags   Strategy = "flags"
)

func (s Strategy) known() bool {
	return slices.Contains([]Strategy{Merge, Append, Prepend, Replace, Flags}, s)
}

// method is how one list merges, and why.
type method struct {
	strategy Strategy
	keys     schema.Keys
	origin   string
	// chosen is true if the user asked for the strategy, and native for one of Kubernetes' own lists.
	chosen, native bool
	// chosenBy is the origin of the strategy alone, and chosenKeys is true if the user gave the keys too.
	chosenBy   string
	chosenKeys bool
	// asPodList is true for a custom resource's list that is taken for the Pod's list of its name.
	asPodList bool
}

// methodFor takes the strategy from the first source that has one, and likewise the keys.
func (m *Merger) methodFor(base *node.Node, patch listPatch, at site) method {
	var sources []method
	if patch.strategy != "" {
		sources = append(sources, method{strategy: patch.strategy, keys: schema.Keys{Names: patch.keys}, origin: "a directive", chosen: true})
	}
	if rule := m.ruleFor(at); rule != nil {
		sources = append(sources, method{strategy: rule.strategy, keys: schema.Keys{Names: rule.keys}, origin: rule.origin, chosen: true})
	}
	if commented, found := methodFromComments(at.comments); found {
		sources = append(sources, commented)
	}
	sources = append(sources, m.methodFromSchema(at))

	first := sources[0]
	withKeys := slices.IndexFunc(sources, func(source method) bool { return source.keys.Known() })
	first.chosenBy, first.chosenKeys = first.origin, withKeys >= 0 && sources[withKeys].chosen
	switch {
	case first.strategy == Replace || first.strategy == Flags:
		first.keys = schema.Keys{}
	case withKeys > 0:
		first.keys = sources[withKeys].keys
		first.origin += ", with keys from " + sources[withKeys].origin
	}
	return m.withKnownMethod(first, base, patch, at)
}

// ruleFor returns the last rule for a list, or nil. One that it overrides counts as used too.
func (m *Merger) ruleFor(at site) (last *Rule) {
	for _, rule := range m.Rules {
		if rule.matches(at.objectPath()) {
			last, m.UsedRules = rule, append(m.UsedRules, rule)
		}
	}
	return last
}

func (m *Merger) methodFromSchema(at site) method {
	list := at.place.List()
	found := method{strategy: Replace, keys: list.Keys, origin: list.Origin, native: list.Native}
	switch name := at.path.Last().Name; {
	case list.Keys.Known():
		found.strategy = Merge
	case m.Workload && (name == "envFrom" || name == "tolerations"):
		found.strategy, found.origin = Append, "the default of pod and container patches"
	}
	return found
}

// methodFromComments reads a kyaml schema comment. A comment that is not JSON is just a comment.
func methodFromComments(comments []string) (method, bool) {
	const origin = "a schema comment"
	for line := range strings.Lines(strings.Join(comments, "\n")) {
		if !strings.Contains(line, "x-kubernetes-") {
			continue
		}
		documents, _ := node.ParseJSON(strings.TrimLeft(line, "# "), "", limit.NewUsage())
		for _, document := range documents {
			if keys, _ := schema.KeysOf(document.Root); keys.Known() {
				return method{strategy: Merge, keys: keys, origin: origin, chosen: true}, true
			}
			if document.Root.Get("x-kubernetes-patch-strategy").Value() == string(Replace) {
				return method{strategy: Replace, origin: origin, chosen: true}, true
			}
		}
	}
	return method{}, false
}
