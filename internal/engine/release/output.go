package release

import (
	"cmp"

	"github.com/Masterminds/semver/v3"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// AddTo returns the HelmRelease with the post-renderer as its last one.
func (p *PostRenderer) AddTo(root *node.Node) *node.Node {
	if p.Entry == nil {
		return root
	}
	spec := root.Get("spec")
	// Under helm-controller's gate UseHelm3Defaults the default is nohooks, and the hooks would run unpatched.
	if p.ChangesHooks && spec.Get("postRenderStrategy").Absent() {
		spec = spec.With("postRenderStrategy", node.NewString(Combined))
	}
	return root.With("spec", spec.Appending("postRenderers", p.Entry))
}

// VersionPin returns the object of the input that chooses the chart's version, and the edit that narrows a range in it to
// the version that was patched. The object is nil if there is nothing to pin.
func (p *PostRenderer) VersionPin() (*manifest.Object, func(root *node.Node) *node.Node) {
	owner, path := p.Object, []string{"spec", "chart", "spec", "version"}
	if p.ChartTemplate() == nil {
		owner, path = p.Input.Find(p.ChartSource()), []string{"spec", "version"}
	}
	switch {
	case p.Entry == nil || owner == nil:
		return nil, nil
	case p.ChartSourceKind == "OCIRepository" && !rootOf(owner).Get("spec", "ref", "semver").Absent():
		path = []string{"spec", "ref", "semver"}
	case p.ChartSourceKind != "HelmRepository":
		return nil, nil
	}
	return owner, func(root *node.Node) *node.Node {
		if isExact(root.Get(path...).Value()) {
			return root
		}
		return withValue(root, path, node.NewString(p.Version).InPlaceOf(root.Get(path...)))
	}
}

func isExact(version string) bool {
	if len(version) > 0 && version[0] == 'v' {
		version = version[1:]
	}
	_, err := semver.StrictNewVersion(version)
	return err == nil
}

func withValue(root *node.Node, path []string, value *node.Node) *node.Node {
	if len(path) == 0 {
		return value
	}
	return root.With(path[0], withValue(cmp.Or(root.Get(path[0]), node.NewMap()), path[1:], value))
}
