package render

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
)

// Deployed is an object that ends up in the cluster.
type Deployed struct {
	*manifest.Object
	// Release is set if Helm installs the object.
	Release *release.Templated
	// IsNeverDeleted is true for an object of a chart's crds directory.
	IsNeverDeleted bool
	// IsNeverUpdated is true for an object that each upgrade of its release deletes.
	IsNeverUpdated bool
}

// TemplatedReleases returns the HelmReleases that the render has looked inside.
func (r *Result) TemplatedReleases() []*release.Templated { return r.releases }

// DeployedBeside returns the objects that end up in the cluster, for a comparison with another render. It returns them
// even if the render failed. A HelmRelease is shown without the post-renderer, whose effect shows in its objects. If only
// the other render looks inside a release, this one has that release's objects as the chart gives them.
func (r *Result) DeployedBeside(other *Result) []Deployed {
	var deployed []Deployed
	unopened := map[manifest.ID]bool{}
	for _, history := range r.Objects {
		switch {
		case history.Final == nil || history.isInstallVariant():
		case history.withoutPostRenderer != nil:
			deployed = append(deployed, Deployed{Object: history.withoutPostRenderer})
		default:
			deployed = append(deployed, history.deployedAs(history.Final))
			unopened[history.Final.ID] = release.IsHelmRelease(history.Final.ID) && !r.isPatchedInside(history.Final)
		}
	}
	for _, history := range other.Objects {
		if history.Release != nil && unopened[history.Release.ID] && !history.isInstallVariant() {
			deployed = append(deployed, history.deployedAs(history.Upstream))
		}
	}
	deployed = append(deployed, r.replacedCRDs(other, unopened)...)
	if r.Envelope != nil {
		deployed = append(deployed, Deployed{Object: r.Envelope})
	}
	return deployed
}

func (h *History) deployedAs(object *manifest.Object) Deployed {
	return Deployed{Object: object, Release: h.Release, IsNeverUpdated: h.Release != nil && !h.Release.Updates(h.member.Object)}
}

// replacedCRDs returns the crds directories that an upgrade applies, in either render. A CRD that several releases have is listed once.
func (r *Result) replacedCRDs(other *Result, unopened map[manifest.ID]bool) (deployed []Deployed) {
	isReplaced, listed := map[manifest.ID]bool{}, map[manifest.ID]bool{}
	for _, templated := range slices.Concat(r.releases, other.releases) {
		isReplaced[templated.ID] = isReplaced[templated.ID] || templated.ReplacesCRDs()
	}
	borrowed := slices.DeleteFunc(slices.Clone(other.releases), func(templated *release.Templated) bool { return !unopened[templated.ID] })
	for _, templated := range slices.Concat(r.releases, borrowed) {
		for _, crd := range templated.CRDs {
			if isReplaced[templated.ID] && !listed[crd.ID] {
				deployed, listed[crd.ID] = append(deployed, Deployed{Object: crd, Release: templated, IsNeverDeleted: true}), true
			}
		}
	}
	return deployed
}

// isInstallVariant is true for the form that an object has on install, where an upgrade gives another.
func (h *History) isInstallVariant() bool {
	return h.member != nil && h.member.Twin != nil && !h.member.OnUpgrade
}

// ReleaseLabel names the HelmRelease that installs the object, or is empty.
func (h *History) ReleaseLabel() string {
	switch {
	case h.Release == nil:
		return ""
	case h.isInstallVariant():
		return h.Release.String() + ", on install"
	}
	return h.Release.String()
}

// ShownID masks the name of an object that a chart has named after a Secret's value. Any other name stays, even if a Secret has it too.
func (r *Result) ShownID(id manifest.ID) manifest.ID {
	if hidden := r.Secrets.Hide(id.Name); hidden != id.Name &&
		slices.ContainsFunc(r.Objects, func(h *History) bool { return h.ID() == id && h.Release.MayBeFromSecret(id.Name) }) {
		id.Name = hidden
	}
	return id
}

// withoutSecrets returns diagnostics as they may be shown.
func (r *Result) withoutSecrets(problems diag.List) diag.List {
	if len(r.Secrets) == 0 {
		return problems
	}
	problems = r.Secrets.HideIn(problems)
	for i, problem := range problems {
		for _, history := range r.Objects {
			// Some messages name the object without the release's namespace.
			if id := history.ID(); history.Release != nil && strings.HasPrefix(problem.Object+" ", id.Kind+"/"+id.Name+" ") {
				problems[i].Object = strings.Replace(problem.Object, "/"+id.Name, "/"+r.ShownID(id).Name, 1)
			}
		}
	}
	return problems
}

func secretsOf(releases []*release.Templated) change.Secrets {
	var texts []string
	for _, templated := range releases {
		texts = append(texts, templated.SecretTexts...)
	}
	return change.NewSecrets(texts)
}
