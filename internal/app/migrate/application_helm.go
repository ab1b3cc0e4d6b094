package migrate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// argoChart is a source that Argo CD renders with Helm.
type argoChart struct {
	*application
	entry, settings *node.Node
	// root is the directory of its repository, and dir that of the chart.
	root, dir string
}

func (a *application) addHelm(ctx context.Context, entry *node.Node, root, dir string) error {
	c := argoChart{application: a, entry: entry, settings: entry.Get("helm"), root: root, dir: dir}
	helm := node.StringMap(map[string]string{
		"namespace":   cmp.Or(c.settings.Get("namespace").Value(), c.destination(), "default"),
		"releaseName": cmp.Or(c.settings.Get("releaseName").Value(), a.object.Name),
	})
	helm, fromFiles, err := c.withValueFiles(ctx, helm)
	if err != nil {
		return err
	}
	values := c.settings.Get("valuesObject")
	if values.Absent() { // it replaces values, and is not merged with them
		if values, err = parseValues(c.settings.Get("values").Value()); err != nil {
			return fmt.Errorf("helm.values: %w", err)
		}
	}
	if values, err = c.withParameters(ctx, values, fromFiles); err != nil {
		return err
	}
	helm = withCapabilities(withValues(helm, values), c.settings)
	if c.settings.Get("skipCrds").IsTrue() {
		helm = helm.With("skipCRDs", node.NewBool(true))
	}
	if c.settings.Get("skipSchemaValidation").IsTrue() {
		a.left = append(a.left, "helm.skipSchemaValidation")
	}
	// Keep is the plugin's default, but not that of the command line.
	helm = helm.With("hooks", node.NewString(string(v1alpha1.PolicyKeep)))
	a.original.Objects = append(a.original.Objects, a.addChart(ctx, a.location(dir).With("helm", helm))...)
	return nil
}

func (c argoChart) destination() string {
	return specOf(c.object).Get("destination", "namespace").Value()
}

// withValueFiles adds valueFiles to helm, and returns their merged values too.
func (c argoChart) withValueFiles(ctx context.Context, helm *node.Node) (_, merged *node.Node, err error) {
	for _, reference := range c.settings.Get("valueFiles").Strings() {
		paths, err := c.valueFilePaths(ctx, reference)
		if err != nil {
			return nil, nil, err
		}
		for _, path := range paths {
			location, values, err := c.valuesFile(ctx, layer{dir: "."}, path)
			if err != nil {
				return nil, nil, err
			}
			merged = mergeValues(merged, values)
			// valuesFrom wins over valuesFiles, so once there is one, all later files must go there.
			if inChart := relativePath(c.dir, path); location.Get("url") == nil && filepath.IsLocal(inChart) && helm.Get("valuesFrom") == nil {
				helm = helm.Appending("valuesFiles", node.NewString(inChart))
			} else {
				helm = helm.Appending("valuesFrom", location)
			}
		}
	}
	return helm, merged, nil
}

// valueFilePaths returns the URL or the files that an entry of valueFiles stands for.
func (c argoChart) valueFilePaths(ctx context.Context, reference string) ([]string, error) {
	if scheme, _, isURL := strings.Cut(reference, "://"); isURL && scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("a file of values is read through the Helm plugin for %s://, which a PatchSet cannot run", scheme)
	} else if isURL {
		return []string{reference}, nil
	}
	path, err := c.resolve(ctx, reference)
	if err != nil || exists(path) {
		return []string{path}, err
	}
	matches, _ := filepath.Glob(path) // a malformed pattern matches nothing
	if len(matches) == 0 && !c.settings.Get("ignoreMissingValueFiles").IsTrue() {
		return nil, fmt.Errorf("the file of values %s does not exist", reference)
	}
	if len(matches) == 0 {
		c.left = append(c.left, "the missing file of values "+reference)
	}
	return matches, nil
}

// resolve returns the path of a file: in another source after $REF/, from the repository's top after /, and else from the chart.
func (c argoChart) resolve(ctx context.Context, reference string) (string, error) {
	first, rest, _ := strings.Cut(reference, "/")
	if i := slices.IndexFunc(c.entries, func(entry *node.Node) bool { return "$"+entry.Get("ref").Value() == first }); i >= 0 {
		root, err := c.rootOf(ctx, c.entries[i])
		return inside(root, c.expand(rest)), err
	}
	if strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_APP_") {
		return "", fmt.Errorf("%s needs a source with ref: %s", reference, first[1:])
	}
	if first == "" {
		return inside(c.root, c.expand(rest)), nil
	}
	path := filepath.Join(c.dir, c.expand(reference))
	if !filepath.IsLocal(relativePath(c.root, path)) {
		return "", fmt.Errorf("%s leads out of the chart's repository", reference)
	}
	return path, nil
}

// expand fills in Argo CD's build environment. What changes with each commit becomes a parameter, for the plugin to fill.
func (c argoChart) expand(text string) string {
	known := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   c.object.Name,
		"ARGOCD_APP_NAMESPACE":              c.destination(),
		"ARGOCD_APP_PROJECT_NAME":           specOf(c.object).Get("project").Value(),
		"ARGOCD_APP_SOURCE_PATH":            c.entry.Get("path").Value(),
		"ARGOCD_APP_SOURCE_REPO_URL":        c.entry.Get("repoURL").Value(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": textOf(c.entry.Get("targetRevision")),
	}
	return os.Expand(text, func(name string) string {
		switch {
		case strings.HasPrefix(name, "ARGOCD_APP_REVISION"):
			parameter := node.Flow(node.StringMap(map[string]string{"name": name}).With("default", node.NewString("unknown")))
			if !slices.ContainsFunc(c.overlay.settings.Get("parameters").Elements(), func(old *node.Node) bool { return node.Equal(old, parameter) }) {
				c.overlay.settings = c.overlay.settings.Appending("parameters", parameter)
			}
			return "${" + name + "}"
		case strings.HasPrefix(name, "KUBE_"):
			c.left = append(c.left, "$"+name)
		}
		return known[name]
	})
}

// assignment is one of Helm's --set, --set-string and --set-file.
type assignment struct {
	name string
	into func(values map[string]any) error
}

var unescapedComma = regexp.MustCompile(`\\?,`)

// assignments returns parameters and fileParameters in the order in which Helm applies them.
func (c argoChart) assignments(ctx context.Context) []assignment {
	var typed, texts []assignment
	for _, parameter := range c.settings.Get("parameters").Elements() {
		name, value := parameter.Get("name").Value(), c.expand(textOf(parameter.Get("value")))
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") { // that is a list
			value = unescapedComma.ReplaceAllString(value, `\,`)
		}
		if parameter.Get("forceString").IsTrue() {
			texts = append(texts, assignment{name, func(values map[string]any) error { return strvals.ParseIntoString(name+"="+value, values) }})
		} else {
			typed = append(typed, assignment{name, func(values map[string]any) error { return strvals.ParseInto(name+"="+value, values) }})
		}
	}
	for _, parameter := range c.settings.Get("fileParameters").Elements() {
		name := parameter.Get("name").Value()
		read := func([]rune) (any, error) {
			path, err := c.resolve(ctx, parameter.Get("path").Value())
			if err != nil {
				return nil, err
			}
			file, err := tree.Local(path).Read(limit.NewUsage())
			return file.Data, err
		}
		c.remarks = append(c.remarks, fmt.Sprintf("the value %s is a copy of %s, and does not follow that file", name, parameter.Get("path").Value()))
		texts = append(texts, assignment{name, func(values map[string]any) error { return strvals.ParseIntoFile(name+"=file", values, read) }})
	}
	return append(typed, texts...)
}

// withParameters merges the parameters into the values. One that sets an item of a list needs the whole list, which
// may come from a file.
func (c argoChart) withParameters(ctx context.Context, values, fromFiles *node.Node) (*node.Node, error) {
	all, assigned := map[string]any{}, map[string]any{}
	text, _ := mergeValues(cmp.Or(fromFiles, node.NewMap()), values).MarshalJSON() // every node has a JSON form
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	if err := decoder.Decode(&all); err != nil {
		return nil, errValues
	}
	for _, each := range c.assignments(ctx) {
		if cmp.Or(each.into(all), each.into(assigned)) != nil { // Helm's error may quote the value
			return nil, fmt.Errorf("the parameter %s cannot be set: check its name, and its value or file", each.name)
		}
	}
	text, err := json.Marshal(pick(all, assigned))
	if err != nil {
		return nil, err
	}
	parsed, err := node.ParseJSON(string(text), "parameters", limit.NewUsage())
	if err != nil {
		return nil, err
	}
	return mergeValues(values, parsed[0].Root.Normalized(false)), nil
}

// pick returns the values at the keys that another map has.
func pick(values, keys map[string]any) map[string]any {
	picked := map[string]any{}
	for key, below := range keys {
		picked[key] = values[key]
		inner, isMap := values[key].(map[string]any)
		if innerKeys, hasKeys := below.(map[string]any); isMap && hasKeys {
			picked[key] = pick(inner, innerKeys)
		}
	}
	return picked
}
