package migrate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	charts "github.com/patchset-dev/patchset/internal/input/helm"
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
	if helm.Get("kubeVersion") != nil && helm.Get("apiVersions") == nil {
		a.left = append(a.left, "the cluster's APIs, which a chart with helm.kubeVersion does not see (remove that, or add helm.apiVersions)")
	}
	if c.settings.Get("skipSchemaValidation").IsTrue() {
		a.left = append(a.left, "helm.skipSchemaValidation")
	}
	// Keep is the plugin's default, but not that of the command line.
	helm = helm.With("hooks", node.NewString(string(v1alpha1.PolicyKeep)))
	location := a.location(dir).With("helm", helm)
	trial := a.renderSpec(ctx, location)
	if strings.Contains(trial.Diagnostics.Text(), "variables.keep") {
		c.keepPlaceholders(mergeValues(fromFiles, values))
	}
	if values, err = c.withoutExponents(values, trial); err != nil {
		return err
	}
	location = location.With("helm", withValues(helm, values))
	a.original.Objects = append(a.original.Objects, a.addChart(ctx, location)...)
	return nil
}

var placeholderName = regexp.MustCompile(`\$\{(\w+)`)

// keepPlaceholders says that each ${NAME} in the values is meant literally, since Argo CD fills in none.
func (c argoChart) keepPlaceholders(values *node.Node) {
	variables := c.overlay.settings.Get("variables")
	for _, match := range placeholderName.FindAllStringSubmatch(values.Normalized(false).YAML(), -1) {
		if name := match[1]; !strings.HasPrefix(name, revisionVariable) && !slices.Contains(variables.Get("keep").Strings(), name) {
			variables = variables.Appending("keep", node.NewString(name))
		}
	}
	c.overlay.settings = c.overlay.settings.With("variables", variables)
}

// withValueFiles adds valueFiles to helm, and returns their merged values too.
func (c argoChart) withValueFiles(ctx context.Context, helm *node.Node) (_, merged *node.Node, err error) {
	own := sync.OnceValue(c.fileNames)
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
			if inChart := relativePath(c.dir, path); location.Get("url") == nil && helm.Get("valuesFrom") == nil && slices.Contains(own(), inChart) {
				helm = helm.Appending("valuesFiles", node.NewString(inChart))
			} else {
				helm = helm.Appending("valuesFrom", location)
			}
		}
	}
	return helm, merged, nil
}

// fileNames returns those of the chart's files, without what its .helmignore leaves out.
func (c argoChart) fileNames() (names []string) {
	if chart, err := charts.Read(tree.Local(c.dir), false, limit.NewUsage()); err == nil { // the render reports that
		for _, file := range chart.Files {
			names = append(names, file.Name)
		}
	}
	return names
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

func (c argoChart) expand(text string) string { return c.expandFor(c.entry, text) }
