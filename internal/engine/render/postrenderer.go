package render

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// postRendering is the step that writes the changes to the releases' objects into the HelmReleases.
type postRendering struct {
	*renderer
	step *Outcome
	// forEverything is true if a step is meant for every Pod or image.
	forEverything bool
	// stated has the fingerprint of each scalar of a patch.
	stated map[*plan.Patch]map[string]bool
}

func (r *renderer) writePostRenderers() {
	if len(r.Releases) == 0 || r.Diagnostics.Failed() {
		return
	}
	p := postRendering{renderer: r, forEverything: r.stepForEverything() != nil, stated: map[*plan.Patch]map[string]bool{}}
	p.step = r.beginBuiltIn("helmReleases", r.HelmReleases.At)
	histories, positions := map[*release.Templated][]*History{}, map[manifest.ID]int{}
	for position, history := range r.Objects {
		if history.Release != nil {
			histories[history.Release] = append(histories[history.Release], history)
		} else if history.Final != nil {
			positions[history.Final.ID] = position
		}
	}
	for _, templated := range r.Releases {
		renderer := p.postRendererOf(templated, histories[templated])
		if owner, pin := renderer.VersionPin(); owner != nil {
			p.edit(positions[owner.ID], pin)
		}
		history := r.Objects[positions[templated.ID]]
		history.withoutPostRenderer = history.Final
		p.edit(positions[templated.ID], renderer.AddTo)
		if renderer.Entry != nil {
			r.PostRenderers = append(r.PostRenderers, renderer)
		}
	}
}

func (p *postRendering) edit(position int, edit func(root *node.Node) *node.Node) {
	p.editAll(p.step, p.step.At, []int{position}, func(a *attempt, root workload.Site) *node.Node {
		edited := edit(root.Value)
		a.reached, a.changes = release.IsHelmRelease(a.object.ID) || edited != root.Value, change.Between(nil, root.Value, edited)
		return edited
	})
}

func (p *postRendering) postRendererOf(templated *release.Templated, histories []*History) *release.PostRenderer {
	var workloadKinds []string
	if p.forEverything {
		workloadKinds = []string{"CronJob", "DaemonSet", "Deployment", "HelmRelease", "Job", "Pod", "ReplicaSet", "ReplicationController", "Rollout", "StatefulSet"}
		workloadKinds = append(workloadKinds, p.OperatorKinds()...)
	}
	members := make([]release.Patched, len(histories))
	for i, history := range histories {
		members[i] = p.patchedOf(history)
		if p.forEverything && len(members[i].ContainerLists) > 0 && !slices.Contains(workloadKinds, history.Upstream.Kind) {
			workloadKinds = append(workloadKinds, history.Upstream.Kind)
		}
	}
	renderer, problems := release.NewPostRenderer(templated, members, workloadKinds)
	p.report(problems...)
	return renderer
}

func (p *postRendering) patchedOf(history *History) release.Patched {
	patched := release.Patched{Member: history.member, Before: history.Upstream, After: history.Final, StepAt: history.stepAt}
	var stated []map[string]bool
	forEveryContainer := p.forEverything
	for _, edit := range history.Edits {
		patch := edit.Step.Patch
		if patch == nil {
			continue
		}
		if !patch.Options.IfAbsent {
			stated = append(stated, p.statedBy(patch))
		}
		forEveryContainer = forEveryContainer || patch.Scope == plan.Containers && len(patch.Containers.Names) == 0
	}
	patched.States = func(scalar *node.Node) bool {
		fingerprint := scalar.Fingerprint()
		return slices.ContainsFunc(stated, func(scalars map[string]bool) bool { return scalars[fingerprint] })
	}
	if history.Upstream.IsCRD() {
		return patched
	}
	root, err := p.open(history.Upstream)
	if p.report(diag.From(err, history.Upstream.Start)...); forEveryContainer {
		patched.ContainerLists, patched.ReliedOn = containerLists(root), root.MissingPods()
	}
	if history.Release.HasUnknownValues {
		patched.ReliedOn = append(patched.ReliedOn, p.reliedOn(history, root)...)
	}
	return patched
}

func (p *postRendering) statedBy(patch *plan.Patch) map[string]bool {
	if p.stated[patch] == nil {
		p.stated[patch] = map[string]bool{}
		for _, document := range patch.Documents {
			document.Written.Any(func(value *node.Node) bool {
				if value.IsScalar() {
					p.stated[patch][value.Fingerprint()] = true
				}
				return false
			})
		}
	}
	return p.stated[patch]
}

// containerLists returns the lists that an object has containers in, and those where a pod template could have some.
func containerLists(root workload.Site) (paths []change.Path) {
	for _, template := range root.Find(schema.PodTemplate) {
		paths = append(paths, template.ContainerLists()...)
	}
	for _, container := range root.Find(schema.Container) {
		if container.Operator == nil && container.Path.Last().IsItem {
			paths = append(paths, container.Path[:len(container.Path)-1])
		}
	}
	return paths
}

// reliedOn returns the values that the steps found right as they were. Values that the render cannot read could change them.
func (p *postRendering) reliedOn(history *History, root workload.Site) (paths []change.Path) {
	for _, edit := range history.Edits {
		for _, c := range edit.Changes {
			if c.Redundant() {
				paths = append(paths, c.Path)
			}
		}
	}
	relyOn := func(site workload.Site, field ...string) {
		if path, hasPlace := site.PathTo(field...); hasPlace {
			paths = append(paths, path)
		}
	}
	for _, container := range root.Find(schema.Container) {
		if len(p.Mirrors)+len(p.AllowedImages) > 0 {
			relyOn(container, "image")
		}
		if p.PodSecurity != nil {
			relyOn(container, "securityContext")
		}
	}
	for _, template := range root.WithoutLayouts().Find(schema.PodTemplate) {
		for _, field := range []string{"securityContext", "hostNetwork", "hostPID", "hostIPC"} {
			if p.PodSecurity != nil {
				relyOn(template, "spec", field)
			}
		}
	}
	return paths
}

// stepAt returns the last step that changed a field, something in it or something around it.
func (h *History) stepAt(path change.Path) *diag.Step {
	for _, edit := range slices.Backward(h.Edits) {
		if slices.ContainsFunc(edit.Changes, func(c change.Change) bool {
			return c.Path.Shape().Covers(path.Shape()) || path.Shape().Covers(c.Path.Shape())
		}) {
			return edit.Step.Step
		}
	}
	return nil
}
