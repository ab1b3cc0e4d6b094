package migrate

import (
	"os"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// revisionVariable starts the names of the variables that have the commit being synced.
const revisionVariable = "ARGOCD_APP_REVISION"

// expandFor fills in the build environment that Argo CD gives a source. What changes with each commit becomes a
// parameter, for the plugin to fill.
func (a *application) expandFor(entry *node.Node, text string) string {
	known := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   a.object.Name,
		"ARGOCD_APP_NAMESPACE":              a.destination(),
		"ARGOCD_APP_PROJECT_NAME":           specOf(a.object).Get("project").Value(),
		"ARGOCD_APP_SOURCE_PATH":            entry.Get("path").Value(),
		"ARGOCD_APP_SOURCE_REPO_URL":        entry.Get("repoURL").Value(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": textOf(entry.Get("targetRevision")),
	}
	return os.Expand(text, func(name string) string {
		switch {
		case strings.HasPrefix(name, revisionVariable):
			parameter := node.Flow(node.StringMap(map[string]string{"name": name}).With("default", node.NewString("unknown")))
			if !slices.ContainsFunc(a.settings.Get("parameters").Elements(), func(old *node.Node) bool { return node.Equal(old, parameter) }) {
				a.settings = a.settings.Appending("parameters", parameter)
			}
			return "${" + name + "}"
		case strings.HasPrefix(name, "KUBE_"):
			a.left = append(a.left, "$"+name)
		}
		return known[name]
	})
}

// expandKustomize returns a source's kustomize settings with the build environment filled in, where Argo CD does that.
func (a *application) expandKustomize(entry *node.Node) *node.Node {
	settings, fields := entry.Get("kustomize"), []string{"images", "commonLabels"}
	if settings.Get("commonAnnotationsEnvsubst").IsTrue() {
		fields = append(fields, "commonAnnotations")
	}
	for _, field := range fields {
		if value := settings.Get(field); !value.Absent() {
			settings = settings.With(field, value.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
				if isKey || !strings.Contains(scalar.Text, "$") {
					return scalar
				}
				return node.NewString(a.expandFor(entry, scalar.Text))
			}))
		}
	}
	// Kustomize builds the original with the placeholders, so the PatchSet must keep them while the two are compared.
	a.drafter.set = map[string]string{}
	for _, parameter := range a.settings.Get("parameters").Elements() {
		name := parameter.Get("name").Value()
		a.drafter.set[name] = "${" + name + "}"
	}
	return settings
}

func (a *application) destination() string {
	return specOf(a.object).Get("destination", "namespace").Value()
}
