package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
)

const argoGroup = "argoproj.io"

// application is an Argo CD Application that is being carried over.
type application struct {
	*overlay
	object *manifest.Object
	// entries are those of spec.sources, or spec.source.
	entries []*node.Node
	// top is the directory of the repository that will hold the PatchSet, and home has that repository's repoURL
	// and targetRevision.
	top  string
	home *node.Node
	// original gathers what Argo CD gives for each entry.
	original Original
}

// FromApplication drafts a PatchSet for each Argo CD Application in a file or directory. It returns those that it
// could draft, also with an error.
func (d *Drafter) FromApplication(ctx context.Context, from Origin) (migrations []Migration, err error) {
	objects, err := findObjects(from.Path, argoGroup)
	if err != nil {
		return nil, err
	}
	objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool { return object.Group != argoGroup || object.Kind != "Application" })
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s has no Argo CD Application", from.Path)
	}
	// The plugin learns the cluster's APIs from Argo CD, so a chart need not be told about them.
	inPlugin := *d.Workspace
	inPlugin.Capabilities.APIs = []string{}
	var failures diag.List
	for _, object := range objects {
		each := Drafter{Workspace: &inPlugin, File: d.File}
		if len(objects) > 1 {
			each.moveTo(filepath.Join(filepath.Dir(d.File), validName(object.Name), filepath.Base(d.File)))
		}
		migration, err := each.fromApplication(ctx, object, from)
		switch {
		case errors.Is(err, errStays) && len(objects) > 1:
			migrations = append(migrations, stays(object, err))
		case err != nil:
			failures = append(failures, failureOf(object, err)...)
		default:
			migrations = append(migrations, migration)
		}
	}
	return migrations, failures.Err()
}

func (d *Drafter) fromApplication(ctx context.Context, object *manifest.Object, from Origin) (Migration, error) {
	o, err := d.newOverlay(metadataOf(object.Name, ""))
	if err != nil {
		return Migration{}, err
	}
	defer o.close()
	a := &application{overlay: o, object: object, entries: specOf(object).Get("sources").Elements()}
	if len(a.entries) == 0 {
		a.entries = []*node.Node{specOf(object).Get("source")}
	}
	if err := cmp.Or(a.checkEntries(), a.findHome(ctx, from.Input)); err != nil {
		return Migration{}, err
	}
	for _, entry := range a.entries {
		if err := a.addEntry(ctx, entry); err != nil {
			return Migration{}, err
		}
	}
	if len(o.inputs)+len(o.charts) == 0 {
		return Migration{}, errors.New("none of its sources has a path or a chart")
	}
	if o.chartErrors != nil {
		a.original.Unknown = errChart
	}
	migration, err := o.migrate(ctx, a.original, from)
	if err != nil {
		return Migration{}, err
	}
	if len(o.urls) > 0 {
		migration.Remarks = append(migration.Remarks, "the plugin's PATCHSET_ALLOWED_URLS must cover "+strings.Join(slices.Compact(o.urls), ", "))
	}
	migration.Consumer = withSpec(a.withGeneratePaths(), specOf(object).With("source", a.pluginSource()).With("sources", nil))
	return migration, nil
}

func (a *application) checkEntries() error {
	for _, entry := range a.entries {
		switch {
		case entry.Get("repoURL").Value() == "":
			return errors.New("it has no source with a repoURL")
		case entry.Get("plugin", "name").Value() == project.PluginName:
			return fmt.Errorf("%w, since it uses the plugin already", errStays)
		case !entry.Get("plugin").Absent():
			return errors.New("it uses another plugin, which a PatchSet cannot run")
		case strings.HasPrefix(entry.Get("repoURL").Value(), "oci://") && entry.Get("chart") == nil && entry.Get("helm") == nil:
			return errors.New("its source is an OCI artifact; write a PatchSet with an OCIRepository for it, or name the chart with chart")
		}
		if err := checkNoPassword(entry.Get("repoURL").Value()); err != nil {
			return err
		}
	}
	return nil
}

func isGit(entry *node.Node) bool {
	return entry.Get("chart").Value() == "" && !strings.HasPrefix(entry.Get("repoURL").Value(), "oci://")
}

// findHome finds the repository that the PatchSet is saved in, and the source that names it. Where Git does not
// know the repository's URL, that is the first source whose path is there.
func (a *application) findHome(ctx context.Context, given string) error {
	a.top = cmp.Or(given, topOf(ctx, a.file))
	if !filepath.IsLocal(relativePath(realPath(a.top), realPath(a.file))) {
		return fmt.Errorf("%s is outside the repository in %s, where Argo CD must find it; choose another place with -f", a.file, a.top)
	}
	address := ""
	repository, err := history.Open(ctx, a.top)
	if err == nil {
		address = repository.URL()
	}
	i := slices.IndexFunc(a.entries, func(entry *node.Node) bool {
		if address != "" && given == "" {
			return isGit(entry) && repository.IsCalled(entry.Get("repoURL").Value())
		}
		return isGit(entry) && exists(filepath.Join(a.top, entry.Get("path").Value()))
	})
	switch {
	case i >= 0:
		a.home = node.NewMap().With("repoURL", a.entries[i].Get("repoURL")).With("targetRevision", a.entries[i].Get("targetRevision"))
		if address == "" && given == "" {
			a.remarks = append(a.remarks, fmt.Sprintf("taking %s for the repository %s", a.top, a.home.Get("repoURL").Value()))
		}
		if revision := textOf(a.home.Get("targetRevision")); err == nil && repository.IsPinnedWithout(ctx, revision, relativePath(realPath(a.top), realPath(a.file))) {
			a.remarks = append(a.remarks, fmt.Sprintf("the Application is pinned to %s, which lacks the PatchSet: give it a later targetRevision. "+
				"The PatchSet was made from the working tree, which may differ from %[1]s", revision))
		}
	case address != "":
		a.home = node.StringMap(map[string]string{"repoURL": withoutLogin(address), "targetRevision": "HEAD"})
	default:
		a.home = node.StringMap(map[string]string{"repoURL": "REPOSITORY", "targetRevision": "HEAD"})
		a.remarks = append(a.remarks, "in the Application, replace REPOSITORY with the URL of the repository that holds the PatchSet")
	}
	return nil
}

// withoutLogin drops the token that a clone's URL may have.
func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme == "ssh" {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// pluginSource returns the source that has the plugin render the PatchSet.
func (a *application) pluginSource() *node.Node {
	plugin := node.StringMap(map[string]string{"name": project.PluginName})
	if name := filepath.Base(a.file); name != project.DefaultFile {
		plugin = plugin.Appending("parameters", node.Flow(node.StringMap(map[string]string{"name": "file", "string": name})))
	}
	return a.home.With("path", node.NewString(relativePath(realPath(a.top), realPath(filepath.Dir(a.file))))).With("plugin", plugin)
}

// withGeneratePaths returns the Application with the PatchSet's directory among its manifest-generate-paths, if it has those.
// The others start from the repository's top now, since the source's path changes.
func (a *application) withGeneratePaths() *manifest.Object {
	const annotation = "argocd.argoproj.io/manifest-generate-paths"
	if a.object.Annotations.Get(annotation).Value() == "" {
		return a.object
	}
	paths := []string{"."}
	for item := range strings.SplitSeq(a.object.Annotations.Get(annotation).Value(), ";") {
		for _, entry := range a.entries {
			if !isGit(entry) || !source.SameRepository(entry.Get("repoURL").Value(), a.home.Get("repoURL").Value()) {
				continue
			}
			watched := strings.TrimSpace(item)
			if !path.IsAbs(watched) && watched != "" {
				watched = path.Join("/", entry.Get("path").Value(), watched)
			}
			if watched != "" && !slices.Contains(paths, watched) {
				paths = append(paths, watched)
			}
		}
	}
	root, annotations := a.object.Header(), a.object.Annotations.With(annotation, node.NewString(strings.Join(paths, ";")))
	updated := manifest.Describe(root.With("metadata", root.Get("metadata").With("annotations", annotations)))
	updated.Start = a.object.Start
	return updated
}

// rootOf returns the directory of an entry's repository or chart, which it fetches unless that is the PatchSet's own.
func (a *application) rootOf(ctx context.Context, entry *node.Node) (string, error) {
	address, revision := entry.Get("repoURL").Value(), textOf(entry.Get("targetRevision"))
	switch {
	case entry.Get("chart").Value() != "":
		return a.pinChart(ctx, address, entry.Get("chart").Value(), revision)
	case !isGit(entry):
		i := strings.LastIndex(address, "/")
		return a.pinChart(ctx, address[:i], address[i+1:], revision)
	case !source.SameRepository(address, a.home.Get("repoURL").Value()):
		return a.pinGit(ctx, address, revision)
	case cmp.Or(revision, "HEAD") != cmp.Or(textOf(a.home.Get("targetRevision")), "HEAD"):
		return "", errors.New("it reads its own repository at two revisions, and the plugin gets only one; give both the same targetRevision")
	}
	return a.top, nil
}

// textOf returns a scalar as it is spelled, so that the version 1.10 does not become 1.1.
func textOf(scalar *node.Node) string {
	if scalar.Absent() {
		return ""
	}
	return scalar.Text
}

// addEntry adds one source, with the tool that Argo CD would choose for it.
func (a *application) addEntry(ctx context.Context, entry *node.Node) error {
	if len(a.entries) > 1 && isGit(entry) && entry.Get("path").Value() == "" {
		return nil // it only holds files of values
	}
	root, err := a.rootOf(ctx, entry)
	if err != nil {
		return err
	}
	dir := root
	if isGit(entry) {
		dir = inside(root, entry.Get("path").Value())
	}
	if !exists(dir) {
		return fmt.Errorf("%s has no path %s", entry.Get("repoURL").Value(), entry.Get("path").Value())
	}
	if entry, err = a.withSourceFiles(entry, dir); err != nil {
		return err
	}
	isStated := !entry.Get("kustomize").Absent() || !entry.Get("directory").Absent()
	hasKustomization := kustomizationIn(dir) != "" // it wins over a chart beside it
	switch {
	case !entry.Get("helm").Absent(), !isStated && !hasKustomization && exists(filepath.Join(dir, "Chart.yaml")):
		return a.addHelm(ctx, entry, root, dir)
	case !entry.Get("kustomize").Absent(), !isStated && hasKustomization:
		return a.addKustomize(ctx, a.expandKustomize(entry), dir)
	}
	return a.addDirectory(ctx, entry.Get("directory"), dir)
}

// withSourceFiles applies the files with which a directory overrides its Application's settings.
func (a *application) withSourceFiles(entry *node.Node, dir string) (*node.Node, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + a.object.Name + ".yaml"} {
		if path := filepath.Join(dir, name); exists(path) {
			override, err := readYAML(path)
			if err != nil {
				return nil, err
			}
			entry = mergeValues(entry, override)
			a.remarks = append(a.remarks, name+" is carried over as it is now; the plugin does not read it")
		}
	}
	return entry, nil
}
