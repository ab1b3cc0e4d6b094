package project

import (
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parameters"
)

// The prefixes of the environment that Argo CD gives a plugin: its own variables, and the Application's.
const (
	ArgoCDAppPrefix = "ARGOCD_APP_"
	ArgoCDEnvPrefix = "ARGOCD_ENV_"
)

// Arguments are the values for one render of a PatchSet.
type Arguments struct {
	// Set gives the parameter of each name its value, or else the variable.
	Set map[string]string
	// ArgoCD is the plugin's environment. It fills the parameters that Set leaves.
	ArgoCD map[string]string
}

// With returns the project with these values in place of any earlier ones. If they do not fit, its render fails.
func (p *Project) With(arguments Arguments) *Project {
	given := node.NewMap().Edit()
	for _, parameter := range p.Definition.Spec.Parameters {
		given.Set(node.NewField(parameter.Name, arguments.valueOf(parameter.Name)))
	}
	filled := *p
	filled.Definition, filled.set = p.Definition.WithValues(given.Node()), arguments.Set
	return &filled
}

func (a Arguments) valueOf(name string) *node.Node {
	if text, isSet := a.Set[name]; isSet {
		return parameters.FromText(text)
	}
	if text := a.ArgoCD[name]; text != "" && strings.HasPrefix(name, ArgoCDAppPrefix) {
		return node.NewString(text) // a revision is text, also when it has only digits
	}
	// A parameter may be declared with or without the prefix.
	if text, isSet := a.ArgoCD[ArgoCDEnvPrefix+strings.TrimPrefix(name, ArgoCDEnvPrefix)]; isSet {
		return parameters.FromText(text)
	}
	return nil
}
