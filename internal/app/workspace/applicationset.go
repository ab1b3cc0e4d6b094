package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/project"
)

// element is the parameters that a generator gives one Application.
type element = map[string]any

var (
	templateTag = regexp.MustCompile(`\{\{(.*?)\}\}`)
	// errUnknownFunction is for the template functions that are Argo CD's own.
	errUnknownFunction = errors.New("its template uses a function that only Argo CD has")
)

// generate returns the Applications of an ApplicationSet's list generators, and records the others as skipped.
func (g *graph) generate(set *manifest.Object) []*manifest.Object {
	spec := set.Header().Get("spec")
	var applications []*manifest.Object
	names := map[string]bool{}
	for _, generator := range spec.Get("generators").Elements() {
		generated, err := fromList(set, generator)
		applications = append(applications, generated...)
		if err == nil {
			err = cmp.Or(checkElements(set, generator.Get("list", "elements")), checkGenerated(generated, names))
		}
		sources := g.pluginSources(spec.Get("template", "spec"))
		if len(sources) == 0 || err == nil && generator.Get("list") != nil {
			continue
		}
		entry := newSkipped(set, "", err)
		if at := set.Start.At(generator.Line()); err == nil {
			kinds := slices.DeleteFunc(generator.Names(), func(name string) bool { return name == "selector" })
			entry.Unchecked = diag.List{diag.Notef(at, "the Applications of a %s generator are not rendered, only those of a list", strings.Join(kinds, " "))}
		} else if errors.Is(err, errUnknownFunction) {
			entry.OK, entry.Diagnostics, entry.Unchecked = true, diag.List{}, diag.List{diag.Notef(at, "%v", err)}
		}
		entry.covers = g.needsApplication(sources)
		entry.selected = g.isSelected(set.Start.File) || slices.ContainsFunc(g.index().PatchSets, func(found project.Found) bool {
			return entry.covers(found.Entry.Name) && g.isSelected(found.Entry.Name)
		})
		g.skipped = append(g.skipped, entry)
	}
	return applications
}

// needsApplication returns a test for the files that a template's sources may name, and that have parameters, which
// only an Application can fill. The others can still be checked as files.
func (g *graph) needsApplication(sources []*node.Node) func(file string) bool {
	files := map[string]bool{}
	for _, source := range sources {
		dir := regexp.QuoteMeta(path.Clean("/" + templateTag.ReplaceAllString(source.Get("path").Value(), "*")))
		pattern := regexp.MustCompile(strings.ReplaceAll(strings.TrimSuffix(dir, "/"), `\*`, ".*") + "/[^/]+$")
		for _, found := range g.index().PatchSets {
			if found.Project != nil && len(found.Definition.Spec.Parameters) > 0 && pattern.MatchString(history.RealPath(found.Entry.Name)) {
				files[found.Entry.Name] = true
			}
		}
	}
	return func(file string) bool { return files[file] }
}

func fromList(set *manifest.Object, generator *node.Node) ([]*manifest.Object, error) {
	spec, list := set.Header().Get("spec"), generator.Get("list")
	var elements, more []element
	var wanted *metav1.LabelSelector
	err := errors.Join(decode(list.Get("elements"), &elements), yaml.Unmarshal([]byte(list.Get("elementsYaml").Value()), &more), decode(generator.Get("selector"), &wanted))
	selector := labels.Everything()
	if err == nil && wanted != nil {
		selector, err = metav1.LabelSelectorAsSelector(wanted)
	}
	var applications []*manifest.Object
	for i, values := range slices.Concat(elements, more) {
		if err != nil || !selector.Matches(labels.Set(flatten("", values))) {
			continue
		}
		at := set.Start.At(list.Line())
		if i < len(elements) {
			at = at.At(list.Get("elements").Items[i].Line())
		}
		var root *node.Node
		if root, err = fillTemplate(spec, overlay(spec.Get("template"), list.Get("template")), values); err == nil {
			if !spec.Get("syncPolicy", "preserveResourcesOnDeletion").IsTrue() && root.Get("metadata", "finalizers").Absent() {
				root = root.With("metadata", root.Get("metadata").With("finalizers", node.NewList(node.NewString(resourcesFinalizer))))
			}
			application := manifest.Describe(root.With("kind", node.NewString("Application")))
			application.Start = at
			applications = append(applications, application)
		}
	}
	return applications, err
}

func decode[T any](value *node.Node, into *T) error {
	if value.Absent() {
		return nil
	}
	text, _ := value.MarshalJSON() // every node has a JSON form
	return json.Unmarshal(text, into)
}

// overlay merges a generator's template over the ApplicationSet's. An empty value overrides nothing.
func overlay(base, over *node.Node) *node.Node {
	if over.Absent() || over.IsScalar() && over.Value() == "" {
		return base
	}
	if !base.Is(node.Map) || !over.Is(node.Map) {
		return over
	}
	for _, field := range over.Fields {
		base = base.With(field.Name, overlay(base.Get(field.Name), field.Value))
	}
	return base
}

// flatten names nested values with dots, as the templates without goTemplate and selectors do.
func flatten(prefix string, values element) map[string]string {
	flat := map[string]string{}
	for name, value := range values {
		nested, isMap := value.(element)
		if !isMap {
			flat[prefix+name] = fmt.Sprint(value)
		}
		for name, text := range flatten(prefix+name+".", nested) {
			flat[name] = text
		}
	}
	return flat
}

// fillTemplate fills each string of a template by itself, as Argo CD does, and then applies templatePatch.
func fillTemplate(spec, application *node.Node, values element) (*node.Node, error) {
	var problems error
	filled := application.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
		if !strings.Contains(scalar.Text, "{{") {
			return scalar
		}
		text, err := fillText(spec, scalar.Text, values)
		problems = cmp.Or(problems, err)
		return node.NewString(text).At(scalar.Line())
	})
	patch, err := fillText(spec, spec.Get("templatePatch").Value(), values)
	if err = cmp.Or(problems, err); err != nil || strings.TrimSpace(patch) == "" {
		return filled, err
	}
	document, _ := filled.MarshalJSON() // every node has a JSON form
	asJSON, err := yaml.YAMLToJSON([]byte(patch))
	if err == nil {
		document, err = jsonpatch.MergePatch(document, asJSON)
	}
	if err != nil {
		return nil, fmt.Errorf("templatePatch: %w", err)
	}
	parsed, err := node.Parse(string(document), diag.Position{Line: spec.Get("templatePatch").Line()}, limit.NewUsage())
	return parsed.Root, err
}

func fillText(spec *node.Node, text string, values element) (string, error) {
	if !spec.Get("goTemplate").IsTrue() {
		flat := flatten("", values)
		return templateTag.ReplaceAllStringFunc(text, func(tag string) string {
			if value, found := flat[strings.TrimSpace(tag[2:len(tag)-2])]; found {
				return value
			}
			return tag
		}), nil
	}
	parsed := template.New("template").Funcs(sprig.HermeticTxtFuncMap()) // without the environment and the network
	for _, option := range spec.Get("goTemplateOptions").Strings() {
		if slices.Contains([]string{"missingkey=error", "missingkey=zero"}, option) {
			parsed.Option(option)
		}
	}
	if _, err := parsed.Parse(text); err != nil {
		return "", explainTemplateError(err, values)
	}
	var filled strings.Builder
	err := parsed.Execute(&filled, values)
	return filled.String(), err
}

var undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined$`)

func explainTemplateError(err error, values element) error {
	match := undefinedFunction.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	if _, isKey := values[match[1]]; isKey {
		return fmt.Errorf("with goTemplate, write {{.%s}} in place of {{%[1]s}}", match[1])
	}
	return fmt.Errorf("%w: %w", errUnknownFunction, err)
}
