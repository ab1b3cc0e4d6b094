package helm

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Questions are what a chart asked about the cluster's APIs.
type Questions struct {
	// Answers has each API that it passed to APIVersions.Has.
	Answers map[string]bool
	// ReadsAll is true if it may read the list in another way too, so that any API may matter.
	ReadsAll bool
	// Unstated are the absent APIs that would give objects with the given values, and not with the chart's defaults.
	// It is empty if the cluster's APIs are known.
	Unstated []string
}

func (t *templater) questions(base *rendering) Questions {
	questions := Questions{Answers: base.answers, ReadsAll: t.readsAllAPIs()}
	if t.Release.APIsAreKnown || len(t.values) == 0 {
		return questions
	}
	absent := unsettled(base.answers)
	unstated, err := t.defeatingValues(base, absent)
	if err != nil { // the chart refuses them together
		for _, api := range absent {
			alone, _ := t.defeatingValues(base, []string{api})
			unstated = append(unstated, alone...)
		}
	}
	questions.Unstated = slices.Compact(slices.Sorted(slices.Values(unstated)))
	return questions
}

// readsAllAPIs looks for a use of the list that instrument has not reached, as in range or in a text for tpl.
func (t *templater) readsAllAPIs() bool {
	comment, use := regexp.MustCompile(`(?s)\{\{-?\s*/\*.*?\*/`), regexp.MustCompile(`\.APIVersions\b(\)\.Has\b)?`)
	texts := slices.Clone(t.Values)
	for each := range withSubcharts(t.enabled) {
		values, _ := yaml.Marshal(each.Values) // without its comments
		texts = append(texts, string(values))
		for _, file := range slices.Concat(each.Templates, each.Files) {
			if path.Ext(file.Name) != ".md" && !isNotes(file.Name) && !strings.HasPrefix(file.Name, "crds/") {
				texts = append(texts, string(file.Data))
			}
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(text, ".APIVersions") && slices.Contains(use.FindAllString(comment.ReplaceAllString(text, ""), -1), ".APIVersions")
	})
}

// unsettled returns the absent APIs, without those of Kubernetes, which its version settles.
func unsettled(answers map[string]bool) (absent []string) {
	for _, api := range slices.Sorted(maps.Keys(answers)) {
		group, rest, _ := strings.Cut(api, "/")
		version, _, _ := strings.Cut(rest, "/")
		if !answers[api] && strings.Contains(group, ".") && schema.KindsOf(group+"/"+version) == nil {
			absent = append(absent, api)
		}
	}
	return absent
}

// defeatingValues renders as if the APIs were served, and returns those that then give objects only with the given values.
func (t *templater) defeatingValues(base *rendering, absent []string) (defeating []string, err error) {
	if len(absent) == 0 {
		return nil, nil
	}
	served, err := t.serving(absent).render(t.values, firstSeed)
	// One answer may lead to a further question.
	for range 2 {
		if err == nil && len(unsettled(served.answers)) > 0 {
			absent = slices.Concat(absent, unsettled(served.answers))
			served, err = t.serving(absent).render(t.values, firstSeed)
		}
	}
	if err != nil {
		return nil, err
	}
	gained, had := t.countKinds(served, absent), t.countKinds(base, absent)
	maps.DeleteFunc(gained, func(kind string, count int) bool { return count <= had[kind] })
	if len(gained) == 0 {
		return nil, nil
	}
	// The defaults may lack a value that the chart requires.
	lenient := template.FuncMap{"fail": func(string) string { return "" }, "required": func(_ string, value any) any { return value }}
	var byDefault map[string]int
	if defaults, err := t.serving(absent).renderAs(nil, firstSeed, 1, lenient); err == nil {
		byDefault = t.countKinds(defaults, absent)
	}
	for kind := range gained {
		if byDefault[kind] == 0 {
			defeating = append(defeating, path.Dir(kind))
		}
	}
	return defeating, nil
}

// serving returns a templater for a cluster that has further APIs.
func (t *templater) serving(apis []string) *templater {
	other := *t
	other.capabilities = t.capabilities.Copy()
	other.capabilities.APIVersions = slices.Concat(t.capabilities.APIVersions, apis)
	return &other
}

// countKinds counts the objects of some APIs by GROUP/VERSION/KIND.
func (t *templater) countKinds(of *rendering, apis []string) map[string]int {
	files := maps.Clone(of.files)
	maps.DeleteFunc(files, func(_, text string) bool {
		return !slices.ContainsFunc(apis, func(api string) bool { return strings.Contains(text, strings.Split(api, "/")[0]) })
	})
	documents, _, _ := t.documents(files) // output that is no YAML has no objects
	counts := map[string]int{}
	for _, document := range documents {
		var head struct{ APIVersion, Kind string }
		_ = yaml.Unmarshal([]byte(document.Data), &head)
		kind := head.APIVersion + "/" + head.Kind
		if slices.ContainsFunc(apis, func(api string) bool { return strings.HasPrefix(kind+"/", api+"/") || path.Dir(api) == head.APIVersion }) {
			counts[kind]++
		}
	}
	return counts
}
