package render

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Destination is the program that takes a result.
type Destination uint8

// The destinations.
const (
	// Unknown is for the command line, whose output may go anywhere.
	Unknown Destination = iota
	Flux
	ArgoCD
	// KRMFunction is for an orchestrator such as kustomize, which leaves out local-config objects itself.
	KRMFunction
)

// fitDestination comes after the checks, since it writes nothing that the user asked for.
func (r *renderer) fitDestination() {
	switch {
	case r.Destination == KRMFunction:
		r.fitTrackingAnnotations()
	case r.Job.Provider != nil: // Flux and Argo CD see only the ConfigMap
	case r.Destination == ArgoCD:
		r.confirmPruning()
	case r.Destination == Flux:
		r.checkFluxCanBuild()
	}
}

// checkFluxCanBuild refuses what kustomize, and so Flux, fails on.
func (r *renderer) checkFluxCanBuild() {
	first := map[manifest.ID]*manifest.Object{}
	for _, history := range r.remaining() {
		object, id := history.Final, r.Identify(history.Final.ID)
		var problem diag.Diagnostic
		switch earlier := first[id]; {
		case object.Generated:
			problem = diag.Errorf(object.Start, "Flux cannot apply an object that has generateName and no name").
				WithHint("give it a name with a JSON patch, or delete it with a patch; for a chart's hook, set helm.hooks: Drop")
		case earlier != nil && (release.IsHook(earlier) || release.IsHook(object)):
			problem = diag.Errorf(object.Start, "Flux cannot apply a Helm hook beside another object of the same name, from %s", earlier.Start).
				WithHint("set helm.hooks: Drop, or delete the hook with a patch whose target has annotationSelector: helm.sh/hook")
		default:
			first[id] = object
			continue
		}
		problem.Object = object.String()
		r.report(problem)
	}
}

// confirmPruning makes Argo CD ask before it prunes a protected object. The plugin has no last result to compare with.
func (r *renderer) confirmPruning() {
	const key = "argocd.argoproj.io/sync-options"
	r.editAnnotations("removals", r.Guard.At, func(history *History) *node.Node {
		annotations := history.Final.Annotations
		options := strings.FieldsFunc(annotations.Get(key).Value(), func(r rune) bool { return r == ',' })
		isAboutPruning := func(option string) bool { return strings.HasPrefix(strings.TrimSpace(option), "Prune=") }
		if !r.Guard.Protects(history.Final) || slices.ContainsFunc(options, isAboutPruning) {
			return annotations
		}
		return annotations.With(key, node.NewString(strings.Join(append(options, "Prune=confirm"), ",")))
	})
}

// fitTrackingAnnotations puts back the annotations by which the orchestrator knows an object, in case a patch
// removed them. It takes them out of a provider's components, where the orchestrator could not.
func (r *renderer) fitTrackingAnnotations() {
	r.editAnnotations("tracking annotations", diag.Position{}, func(history *History) *node.Node {
		annotations := history.Final.Annotations
		for _, field := range history.Upstream.Annotations.Entries() {
			if isTracking(field.Name) && r.Job.Provider != nil {
				annotations = annotations.With(field.Name, nil)
			} else if isTracking(field.Name) {
				annotations = annotations.With(field.Name, field.Value)
			}
		}
		if annotations != history.Final.Annotations && len(annotations.Entries()) == 0 {
			return nil
		}
		return annotations
	})
}

func isTracking(annotation string) bool {
	prefixes := []string{"internal.config.kubernetes.io/", "config.kubernetes.io/index", "config.kubernetes.io/path", "config.k8s.io/id", "kustomize.config.k8s.io/"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(annotation, prefix) })
}

// editAnnotations is a built-in step that gives each object the annotations that wanted returns.
// There is no step if no object changes.
func (r *renderer) editAnnotations(name string, at diag.Position, wanted func(*History) *node.Node) {
	positions := slices.DeleteFunc(r.inputPositions(), func(position int) bool {
		return node.Equal(wanted(r.Objects[position]), r.Objects[position].Final.Annotations)
	})
	if len(positions) == 0 {
		return
	}
	r.editAll(r.beginBuiltIn(name, at), at, positions, func(a *attempt, root workload.Site) *node.Node {
		edited := root.Value.With("metadata", root.Value.Get("metadata").With("annotations", wanted(r.Objects[a.position])))
		a.reached, a.changes = true, change.Between(nil, root.Value, edited)
		return edited
	})
}
