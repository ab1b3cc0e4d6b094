package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

const (
	inCluster = "in-cluster"
	// anyRevision stands for the commit, which does not exist before the files are committed and merged.
	anyRevision = "0000000000000000000000000000000000000000"
)

// application is one source of an Argo CD Application that the plugin renders.
type application struct {
	*manifest.Object
	source *node.Node
	// settings are its plugin parameters, and values what those give the PatchSet.
	settings project.PluginSettings
	values   map[string]string
}

type applicationKey struct{ cluster, name string }

func (a *application) destination() *node.Node { return a.Header().Get("spec", "destination") }

// destinationOf returns the name or the address of an Application's cluster.
func destinationOf(object *manifest.Object) string {
	destination := object.Header().Get("spec", "destination")
	cluster := cmp.Or(destination.Get("name").Value(), destination.Get("server").Value(), inCluster)
	if strings.TrimSuffix(cluster, "/") == "https://kubernetes.default.svc" {
		return inCluster
	}
	return cluster
}

// pinnedOnly is the plugin's rule for what it fetches. Its list of allowed URLs is on the sidecar, and so not known.
type pinnedOnly struct{}

func (pinnedOnly) Admit(address string, pinned bool) error {
	if !pinned {
		return fmt.Errorf("the Argo CD plugin refuses %s: pin it to a commit, tag, digest or exact version", download.Redact(address))
	}
	return nil
}

func (g *graph) addApplications(ctx context.Context) {
	var objects []*manifest.Object
	for _, object := range g.index().Applications {
		if object.Kind == "Application" {
			objects = append(objects, object)
		} else {
			objects = append(objects, g.generate(object)...)
		}
	}
	// Each Argo CD calls its own cluster in-cluster. One name in two directories shows that there are several.
	dirs, isSeveral := map[manifest.ID]string{}, false
	for _, object := range objects {
		dir, seen := dirs[object.ID]
		dirs[object.ID], isSeveral = path.Dir(object.Start.File), isSeveral || seen && dir != path.Dir(object.Start.File)
	}
	g.applications = map[applicationKey]*manifest.Object{}
	for _, object := range objects {
		cluster := destinationOf(object)
		if cluster == inCluster && isSeveral {
			cluster += " of " + g.clusterName(path.Dir(object.Start.File))
		}
		g.applications[applicationKey{cluster, object.Name}] = object
		for _, source := range g.pluginSources(object.Header().Get("spec")) {
			g.addApplication(ctx, &application{Object: object, source: source}, cluster)
		}
	}
}

// pluginSources returns the sources of an Application's spec that name the plugin, or that it would discover.
func (g *graph) pluginSources(spec *node.Node) []*node.Node {
	sources := spec.Get("sources").Elements()
	if len(sources) == 0 && spec.Get("source") != nil {
		sources = []*node.Node{spec.Get("source")}
	}
	return slices.DeleteFunc(slices.Clone(sources), func(source *node.Node) bool {
		if name := source.Get("plugin", "name").Value(); name != "" {
			return name != project.PluginName
		}
		hasOtherType := slices.ContainsFunc([]string{"helm", "kustomize", "directory", "chart"}, func(field string) bool { return source.Get(field) != nil })
		_, top := g.checkoutOf(source.Get("repoURL").Value())
		return hasOtherType || top == "" || source.Get("path").Absent() || g.lacks(path.Join(top, source.Get("path").Value(), project.DefaultFile))
	})
}

func (g *graph) addApplication(ctx context.Context, a *application, cluster string) {
	url := a.source.Get("repoURL").Value()
	dir, label := g.checkoutOf(url)
	read, err := a.read(dir, label)
	if err != nil {
		entry := newSkipped(a.Object, cluster, err)
		file := path.Join(label, a.source.Get("path").Value(), a.settings.File)
		entry.selected = g.isSelected(a.Start.File) || dir != "" && g.isSelected(file)
		if dir == "" {
			entry.Unchecked = diag.List{diag.Notef(a.Start, "its repoURL %s is no remote of this repository", download.Redact(url))}
		} else {
			entry.Unchecked, g.reached[history.RealPath(file)] = g.missingSubmodules([]string{file}, nil), true
		}
		if len(entry.Unchecked) > 0 {
			entry.OK, entry.Diagnostics = true, diag.List{}
		}
		g.skipped = append(g.skipped, entry)
		return
	}
	given := g.setFor(read)
	environment := a.environment()
	maps.DeleteFunc(given, func(name, _ string) bool { // --set only fills what the Application leaves open
		_, isSet := environment[project.ArgoCDEnvPrefix+strings.TrimPrefix(name, project.ArgoCDEnvPrefix)]
		return isSet || environment[name] != "" && environment[name] != anyRevision
	})
	maps.Copy(given, a.values)
	definition := read.Definition
	p := g.newPatchSet(ctx, project.Found{
		Project: read.With(project.Arguments{Set: given, ArgoCD: environment}), Entry: read.File,
		At: definition.Origin.Position, Name: definition.Name, Namespace: definition.Namespace,
	})
	p.application, p.cluster, p.selected = a, cluster, g.isSelected(a.Start.File, read.File.Name)
	for _, parameter := range definition.Spec.Parameters {
		if _, isSet := given[parameter.Name]; !isSet && strings.HasPrefix(parameter.Name, "ARGOCD_APP_REVISION") {
			p.unknown = append(p.unknown, unknownValue{parameter.Name, "is the commit that Argo CD will sync"})
		}
	}
	p.unchecked = g.notesOnPin(ctx, a)
	g.patchSets, g.reached[history.RealPath(read.File.Name)] = append(g.patchSets, p), true
}

// read returns the Application's PatchSet, confined to the repository as in the plugin.
func (a *application) read(dir, label string) (*project.Project, error) {
	if err := cmp.Or(a.readParameters(), a.checkSource()); err != nil {
		return nil, err
	}
	file, err := tree.Open(dir, label)
	if dir == "" || err != nil {
		return nil, cmp.Or(err, errors.New("its repository is another"))
	}
	if file, err = file.Join(path.Join(a.source.Get("path").Value(), a.settings.File)); err != nil {
		return nil, err
	}
	read, err := project.Read(file)
	if err != nil {
		return nil, err
	}
	if a.values, err = a.settings.Values(read.Definition); err != nil {
		return nil, diag.From(err, a.Start.At(a.source.Get("plugin", "parameters").Line()))
	}
	return read, nil
}

// checkSource returns an error if Argo CD would refuse the source.
func (a *application) checkSource() error {
	if dir := a.source.Get("path"); path.IsAbs(dir.Value()) {
		return diag.Errorf(a.Start.At(dir.Line()), "Argo CD refuses a path that starts with /").WithHint("write it from the repository's top, without that")
	}
	// Argo CD drops the settings of a tool if they are all empty.
	isSet := func(value *node.Node) bool {
		return value.IsScalar() && !value.Absent() && value.Value() != "" && value.Value() != "false"
	}
	for _, tool := range []string{"helm", "kustomize", "directory"} {
		if field := a.source.Field(tool); field.Value.Any(isSet) {
			return diag.Errorf(a.Start.At(field.Key.Line()), "Argo CD refuses a source that has both %s and plugin", tool).
				WithHint("move those settings into the PatchSet")
		}
	}
	return nil
}

func (a *application) readParameters() error {
	a.settings = project.NewPluginSettings()
	for _, written := range a.source.Get("plugin", "parameters").Elements() {
		var parameter project.PluginParameter
		text, _ := written.MarshalJSON() // every node has a JSON form
		if json.Unmarshal(text, &parameter) != nil {
			return diag.Errorf(a.Start.At(written.Line()), "Argo CD takes only text as a plugin parameter's value").WithHint("put quotes around it")
		}
		if err := a.settings.Set(parameter); err != nil {
			return diag.From(err, a.Start.At(written.Line()))
		}
	}
	return nil
}

// environment returns the variables that Argo CD's repo-server gives a plugin.
func (a *application) environment() map[string]string {
	own := map[string]string{
		"ARGOCD_APP_NAME":                   a.Name,
		"ARGOCD_APP_NAMESPACE":              a.destination().Get("namespace").Value(),
		"ARGOCD_APP_PROJECT_NAME":           a.Header().Get("spec", "project").Value(),
		"ARGOCD_APP_REVISION":               anyRevision,
		"ARGOCD_APP_REVISION_SHORT":         anyRevision[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       anyRevision[:8],
		"ARGOCD_APP_SOURCE_PATH":            a.source.Get("path").Value(),
		"ARGOCD_APP_SOURCE_REPO_URL":        a.source.Get("repoURL").Value(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": a.source.Get("targetRevision").Value(),
	}
	all := maps.Clone(own)
	own["$"] = "$" // Argo CD expands its own variables in the Application's, and reads $$ as $
	for _, variable := range a.source.Get("plugin", "env").Elements() {
		all[project.ArgoCDEnvPrefix+variable.Get("name").Value()] = os.Expand(variable.Get("value").Value(), func(name string) string { return own[name] })
	}
	return all
}
