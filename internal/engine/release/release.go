// Package release reads Flux HelmReleases, and writes what a render did to their charts' objects as a
// post-renderer: kustomize patches that helm-controller runs on every install and upgrade.
package release

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// The values of postRenderStrategy.
const (
	// Combined gives the post-renderers hooks and other objects in one run. It is the default.
	Combined = "combined"
	// Separate runs them once on the hooks, and once on the rest.
	Separate = "separate"
	// NoHooks never gives them a hook.
	NoHooks = "nohooks"
)

const placeholderHint = "fill it with variables, or exclude the release in helmReleases"

// Release is a HelmRelease, as the steps have left it.
type Release struct {
	*manifest.Object
	Spec *node.Node
	// ReleaseName and ReleaseNamespace are those of the Helm release.
	ReleaseName, ReleaseNamespace string
	// Input has the objects beside it, among which its chart's source and its values are looked up.
	Input *Input
}

// IsHelmRelease reports whether an object is one of Flux's.
func IsHelmRelease(id manifest.ID) bool {
	return id.Kind == "HelmRelease" && id.Group == "helm.toolkit.fluxcd.io"
}

// New reads a HelmRelease. It fails if the Helm release's name, its namespace or its chart is not known.
func New(object *manifest.Object, spec *node.Node, input *Input) (*Release, error) {
	r := named(object, spec)
	r.Input = input
	switch {
	case r.ReleaseNamespace == "":
		return nil, r.Errorf("the release states no namespace, and its objects depend on it").
			WithHint("if the Kustomization's targetNamespace gives it one, set the same in the PatchSet's namespace.to")
	case r.ChartSource().Name == "":
		return nil, r.Errorf("the release has neither chartRef nor chart.spec.sourceRef")
	case strings.Contains(r.ReleaseName+r.ReleaseNamespace, "${") || r.chartReference().Any((*node.Node).IsPlaceholder):
		return nil, r.Errorf("the release's name, namespace or chart has a placeholder, so its objects cannot be known").WithHint(placeholderHint)
	}
	return r, nil
}

func named(object *manifest.Object, spec *node.Node) *Release {
	target := spec.Get("targetNamespace").Value()
	return &Release{
		Object: object, Spec: spec, ReleaseNamespace: cmp.Or(target, object.Namespace),
		ReleaseName: shortened(cmp.Or(spec.Get("releaseName").Value(), strings.TrimPrefix(target+"-"+object.Name, "-"))),
	}
}

// shortened returns a name as helm-controller fits it to Helm's limit.
func shortened(name string) string {
	const longest, hashed = 53, 12
	if len(name) <= longest {
		return name
	}
	return name[:longest-hashed-1] + "-" + fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:hashed]
}

// Errorf returns an error about the release.
func (r *Release) Errorf(format string, args ...any) diag.Diagnostic {
	problem := diag.Errorf(r.Start, format, args...)
	problem.Object = r.String()
	return problem
}

// ChartTemplate returns chart.spec, which is the spec of the HelmChart that helm-controller makes. It is nil under chartRef.
func (r *Release) ChartTemplate() *node.Node {
	if !r.Spec.Get("chartRef").Absent() {
		return nil
	}
	return r.Spec.Get("chart", "spec")
}

func (r *Release) chartReference() *node.Node {
	return cmp.Or(r.ChartTemplate().With("interval", nil), r.Spec.Get("chartRef"))
}

// ChartSource returns the kind, namespace and name of the Flux source that the chart comes from.
func (r *Release) ChartSource() manifest.ID {
	ref := cmp.Or(r.ChartTemplate().Get("sourceRef"), r.Spec.Get("chartRef"))
	return SourceID(ref, r.Namespace)
}

// CheckSource returns an error if the input says where the chart is with a placeholder, which Flux fills only after the render.
func (r *Release) CheckSource() error {
	source := r.Input.Find(r.ChartSource())
	sources := []*manifest.Object{source}
	if source != nil && source.Kind == "HelmChart" {
		sources = append(sources, r.Input.Find(SourceID(rootOf(source).Get("spec", "sourceRef"), source.Namespace)))
	}
	for _, source := range sources {
		for _, field := range []string{"url", "ref", "endpoint", "bucketName", "sourceRef", "chart", "version"} {
			if source != nil && rootOf(source).Get("spec", field).Any((*node.Node).IsPlaceholder) {
				return r.Errorf("the %s of %s has a placeholder, so the chart cannot be fetched", field, source).WithHint(placeholderHint)
			}
		}
	}
	return nil
}

// Strategy returns postRenderStrategy, or its default.
func (r *Release) Strategy() string {
	return cmp.Or(r.Spec.Get("postRenderStrategy").Value(), Combined)
}

// ReplacesCRDs reports whether an upgrade updates the chart's crds directory. By default it is only installed.
func (r *Release) ReplacesCRDs() bool {
	return r.Spec.Get("upgrade", "crds").Value() == "CreateReplace"
}

// IsHook reports whether Helm runs an object as a hook.
func IsHook(object *manifest.Object) bool { return object.Annotations.Get(hookAnnotation) != nil }

const hookAnnotation = "helm.sh/hook"
