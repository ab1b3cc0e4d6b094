package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// mostRounds bounds how deep Kustomizations are followed, since one may apply ever new copies of itself.
const mostRounds = 32

// cluster is some Flux Kustomizations, and all that they lead to.
type cluster struct {
	*graph
	name, dir string
	starts    []*applied
	// others are the repository's other clusters, whose ConfigMaps this one does not have.
	others []*cluster
	// hasSettled is true once its Kustomizations have had the chance to apply their own ConfigMaps.
	hasSettled bool

	kustomizations []*kustomization
	// objects are the PatchSets, Kustomizations and sources that they apply, and the ConfigMaps and Secrets that they name.
	objects   []*applied
	patchSets []*patchSet
	// followed are the PatchSets whose results have such objects too, by their artifacts.
	followed map[source.Key]*patchSet
	// read has the real path of each file that went into the objects.
	read map[string]bool
}

// follow settles the cluster, and again for as long as the results of its PatchSets add to it.
func (c *cluster) follow(ctx context.Context) {
	c.followed = map[source.Key]*patchSet{}
	c.settle(ctx)
	c.hasSettled = true
	for range mostRounds {
		c.settle(ctx)
		c.makePatchSets(ctx)
		count := len(c.followed)
		for i, addsObjects := range parallel.Map(c.patchSets, c.addsObjects) {
			if addsObjects {
				c.followed[c.patchSets[i].artifactKey()] = c.patchSets[i]
			}
		}
		if len(c.followed) == count {
			return
		}
	}
}

// settle reconciles all Kustomizations until nothing changes. As in a cluster, one may fail in an early round for lack
// of a source or ConfigMap that another applies.
func (c *cluster) settle(ctx context.Context) {
	for range mostRounds {
		before := c.objects
		wanted := c.wantedKustomizations()
		named := substitutedFrom(wanted)
		c.kustomizations = parallel.Map(wanted, func(object *applied) *kustomization { return c.reconcile(ctx, object, named) })
		c.objects, c.read = nil, map[string]bool{}
		for _, k := range c.kustomizations {
			c.objects = append(c.objects, k.objects...)
			for _, file := range k.inputs {
				c.read[file] = true
			}
		}
		if slices.EqualFunc(before, c.objects, (*applied).equals) || ctx.Err() != nil {
			return
		}
	}
	last := c.kustomizations[len(c.kustomizations)-1]
	last.err = diag.Errorf(last.Start, "the Kustomizations of this cluster still change one another after %d rounds", mostRounds)
}

// wantedKustomizations returns the starts and the applied Kustomizations. One that is applied replaces the start of its name.
func (c *cluster) wantedKustomizations() []*applied {
	wanted := slices.Clone(c.starts)
	for _, object := range c.objects {
		if !project.IsKustomization(object.ID) || object.err != nil {
			continue
		}
		switch i := slices.IndexFunc(wanted, object.isSameObject); {
		case i < 0:
			wanted = append(wanted, object)
		case wanted[i].by == nil:
			wanted[i] = object
		}
	}
	return wanted
}

// versionOf returns the cluster's Kustomization that is the same object as one of another state, or nil.
func (c *cluster) versionOf(other *kustomization) *kustomization {
	for _, k := range c.kustomizations {
		if k.isSameObject(other.applied) {
			return k
		}
	}
	return nil
}

// clusterNamed returns nil if there is none.
func (g *graph) clusterNamed(name string) *cluster {
	for _, c := range g.clusters {
		if c.name == name {
			return c
		}
	}
	return nil
}

// clusterWith returns the cluster of one of the graph's Kustomizations.
func (g *graph) clusterWith(k *kustomization) *cluster {
	return g.clusters[slices.IndexFunc(g.clusters, func(c *cluster) bool { return slices.Contains(c.kustomizations, k) })]
}

// find returns the applied object that has a key, or nil. Those of another kubeConfig are not there.
func (c *cluster) find(key source.Key, from *applied) *applied {
	for _, object := range c.objects {
		if object.err == nil && object.remote() == from.remote() && project.First([]*manifest.Object{object.Object}, key) != nil {
			return object
		}
	}
	return nil
}

// makePatchSets keeps those that have rendered already. One that failed may have lacked a source which is there now.
func (c *cluster) makePatchSets(ctx context.Context) {
	earlier := c.patchSets
	c.patchSets = nil
	var fresh []*patchSet
	for _, object := range c.objects {
		isSame := func(p *patchSet) bool { return p.applied.equals(object) }
		if object.Group != v1alpha1.Group || slices.ContainsFunc(c.patchSets, isSame) {
			continue
		}
		if i := slices.IndexFunc(earlier, isSame); i >= 0 && c.isWorthRendering(earlier[i]) && earlier[i].render().succeeded() {
			c.patchSets = append(c.patchSets, earlier[i])
			continue
		}
		p := c.patchSetOf(ctx, object)
		c.patchSets, fresh = append(c.patchSets, p), append(fresh, p)
	}
	c.link(fresh, c.patchSets)
}

// sourcesBeside returns the sources that are applied to the same API server as an object.
func (c *cluster) sourcesBeside(object *applied) (sources []*manifest.Object) {
	for _, other := range c.objects {
		if other.Group == sourcev1.GroupVersion.Group && other.err == nil && other.remote() == object.remote() {
			sources = append(sources, other.Object)
		}
	}
	return sources
}

func (c *cluster) patchSetOf(ctx context.Context, object *applied) *patchSet {
	document := node.Parsed{Root: object.Header(), Start: diag.Position{File: object.builtName(), Line: 1}}
	p := c.newPatchSet(ctx, project.NewFound(c.checkout.Entry(object.file), document, c.sourcesBeside(object), nil))
	p.At, p.applied, p.cluster, p.unknown = object.Start, object, c.nameOf(object), object.unknown
	p.selected = c.selects(object) || c.isSelected(object.patchFiles()...)
	if object.err != nil {
		p.Project, p.Err = nil, object.err
	}
	if p.Project == nil {
		return p
	}
	placeholders := map[string]string{}
	for _, value := range object.unknown {
		if p.Definition.Parameters.Declares(value.name) {
			placeholders[value.name] = placeholder(value.name)
		}
	}
	p.Project = c.amongSources(p.With(project.Arguments{Set: placeholders}))
	for _, other := range c.objects {
		if other.Group == sourcev1.GroupVersion.Group {
			p.unknownNearby = append(p.unknownNearby, other.unknown...)
		}
	}
	for _, key := range p.sourceKeys() {
		p.unknown = slices.Concat(p.unknown, c.unknownOfSource(key, object))
		if artifact, isGenerated := c.generatedFor(key, &kustomization{applied: object}); isGenerated && !errors.Is(artifact.err, errOtherRepository) {
			p.generated[key] = artifact
		}
	}
	return p
}

// unknownOfSource returns the unknown values of a source, and of a HelmChart's own source.
func (c *cluster) unknownOfSource(key source.Key, from *applied) []unknownValue {
	object := c.find(key, from)
	if _, isGiven := c.Dirs.For(key); object == nil || isGiven {
		return nil
	}
	if next := c.find(sourceKeyOf(object.Object), from); next != nil {
		return slices.Concat(object.unknown, next.unknown)
	}
	return object.unknown
}

// nameOf returns the name of the cluster that gets an object.
func (c *cluster) nameOf(object *applied) string {
	if object.remote() != "" {
		return c.name + " via " + object.remote()
	}
	return c.name
}

// selects reports whether the user's paths hold an object, or a Kustomization or its directory on the way to it.
func (c *cluster) selects(object *applied) bool {
	if object.by == nil {
		return c.isSelected(object.file, c.dir)
	}
	return c.isSelected(object.file, object.by.dir) || c.selects(object.by.applied)
}

// isWorthRendering is false for a PatchSet that the user did not ask about, and whose input would have to be fetched.
func (c *cluster) isWorthRendering(p *patchSet) bool {
	if p.Project == nil || len(c.consumers(p)) == 0 {
		return false
	}
	return p.selected || len(c.localPaths(p.Project, []v1alpha1.Location{p.Definition.Spec.Location})) > 0
}

// addsObjects reports whether a Kustomization applies a PatchSet's result, and that has objects to follow.
func (c *cluster) addsObjects(p *patchSet) bool {
	if !c.isWorthRendering(p) || !p.render().succeeded() {
		return false
	}
	named := substitutedFrom(c.wantedKustomizations())
	return slices.ContainsFunc(p.render().Output, func(object *manifest.Object) bool { return isFollowed(object.ID, named) })
}

// inputsOf returns the real paths of the files that a PatchSet's objects were read from.
func inputsOf(p *patchSet) []string {
	var files []string
	for _, object := range p.render().Objects {
		files = append(files, history.RealPath(object.Upstream.Start.File))
	}
	return files
}

// skippedObjects returns the Kustomizations and sources that failed, or could not be checked.
func (c *cluster) skippedObjects() []skipped {
	var all []skipped
	for _, k := range c.kustomizations {
		if k.err == nil && len(k.unchecked) == 0 {
			continue
		}
		entry := c.skippedObject(k.applied, k.err)
		entry.Unchecked, entry.selected = k.unchecked, entry.selected || c.isSelected(k.dir) || c.isSelected(k.files...)
		if k.dir != "" {
			entry.covers = func(file string) bool { return isBeneath(file, k.dir) }
		}
		all = append(all, entry)
	}
	for _, object := range c.objects {
		if object.err != nil && object.Group != v1alpha1.Group {
			all = append(all, c.skippedObject(object, object.err))
		}
	}
	return all
}

func (c *cluster) skippedObject(object *applied, err error) skipped {
	entry := newSkipped(object.Object, c.nameOf(object), err)
	entry.selected = c.selects(object)
	return entry
}

// isFollowed reports whether an object can lead to a PatchSet or change one. named has the names in any substituteFrom.
func isFollowed(id manifest.ID, named map[string]bool) bool {
	if id.Group == "" && (id.Kind == "ConfigMap" || id.Kind == "Secret") {
		return named[id.Name] || strings.Contains(id.Name, "${")
	}
	return id.Group == v1alpha1.Group || id.Group == sourcev1.GroupVersion.Group || project.IsKustomization(id) || project.IsArtifactGenerator(id)
}
