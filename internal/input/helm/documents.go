package helm

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Hook is an object that Helm would run on install or upgrade, or whose hook Helm does not know.
type Hook struct {
	// ID has no group, and a namespace only if the object states one.
	manifest.ID
	// Unknown is the name that Helm does not know, if that is the case.
	Unknown string
}

// documents returns what helm template prints for rendered files, without the hooks that are not to be output.
func (t *templater) documents(files map[string]string) (documents []manifest.File, hooks []Hook, err error) {
	known, plain, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, nil, err
	}
	for _, each := range plain {
		documents = append(documents, t.document(each.Name, each.Content))
	}
	for _, each := range slices.Concat(known, skippedHooks(files)) {
		hook, events := parseHook(each.Manifest)
		isOutput := slices.ContainsFunc(events, func(event string) bool {
			return slices.Contains(installEvents, event) || event == hook.Unknown && !strings.HasPrefix(event, "test")
		})
		if isOutput || hook.Unknown != "" {
			hooks = append(hooks, hook)
		}
		isOutput = isOutput || t.Release.RunsDeleteHooks && slices.ContainsFunc(events, func(event string) bool { return strings.HasSuffix(event, "-delete") })
		if isOutput && t.Release.Hooks != v1alpha1.PolicyDrop {
			documents = append(documents, t.document(each.Path, each.Manifest))
		}
	}
	return documents, hooks, nil
}

var (
	installEvents = []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"}
	otherEvents   = []string{"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success"}
)

// parseHook returns no events for a document that is no hook.
func parseHook(document string) (hook Hook, events []string) {
	var head struct {
		Kind     string
		Metadata struct {
			Name, GenerateName, Namespace string
			Annotations                   map[string]string
		}
	}
	_ = yaml.Unmarshal([]byte(document), &head) // SortManifests has reported bad YAML
	hook.ID = manifest.ID{Kind: head.Kind, Namespace: head.Metadata.Namespace, Name: cmp.Or(head.Metadata.Name, head.Metadata.GenerateName)}
	names, isHook := head.Metadata.Annotations[release.HookAnnotation]
	if !isHook {
		return hook, nil
	}
	for name := range strings.SplitSeq(names, ",") {
		event := cmp.Or(strings.ToLower(strings.TrimSpace(name)), `""`)
		events = append(events, event)
		if !slices.Contains(installEvents, event) && !slices.Contains(otherEvents, event) {
			hook.Unknown = event
		}
	}
	return hook, events
}

// skippedHooks returns the hooks that SortManifests silently leaves out, because it does not know their names.
func skippedHooks(files map[string]string) (skipped []*release.Hook) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.Contains(files[name], release.HookAnnotation) {
			continue
		}
		documents := releaseutil.SplitManifests(files[name])
		keys := slices.Collect(maps.Keys(documents))
		sort.Sort(releaseutil.BySplitManifestsOrder(keys))
		for _, key := range keys {
			if hook, _ := parseHook(documents[key]); hook.Unknown != "" {
				skipped = append(skipped, &release.Hook{Path: name, Manifest: documents[key]})
			}
		}
	}
	return skipped
}

func (t *templater) document(helmName, text string) manifest.File {
	return manifest.File{Name: t.Chart.nameOf(helmName) + asRendered, Data: "# Source: " + diag.Printable(helmName) + "\n" + text}
}

// asRendered marks a position whose line is not the template's own.
const asRendered = " (as Helm renders it)"

func (t *templater) crds(of *chart.Chart) []manifest.File {
	var files []manifest.File
	for _, crd := range of.CRDObjects() {
		files = append(files, manifest.File{Name: t.Chart.nameOf(filepath.ToSlash(crd.Filename)), Data: string(crd.File.Data)})
	}
	return files
}

// changedDocuments renders with other values, and returns both outputs of the templates whose text differs.
// Comparing only those spares parsing the rest.
func (t *templater) changedDocuments(base *rendering, values map[string]any) (before, after []manifest.File, err error) {
	other, err := t.render(values, firstSeed)
	if err != nil {
		return nil, nil, err
	}
	changedIn := func(own, compared *rendering) ([]manifest.File, error) {
		files := maps.Clone(own.files)
		maps.DeleteFunc(files, func(name, text string) bool { return compared.files[name] == text })
		documents, _, err := t.documents(files)
		if crds := t.crds(own.chart); !slices.Equal(crds, t.crds(compared.chart)) {
			documents = append(documents, crds...)
		}
		return documents, err
	}
	before, beforeErr := changedIn(base, other)
	after, afterErr := changedIn(other, base)
	return before, after, cmp.Or(beforeErr, afterErr)
}

// parseDocument returns the text itself if it is not YAML.
func parseDocument(text string) any {
	var parsed any
	if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
		return text
	}
	return parsed
}
