package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/patchset-dev/patchset/internal/engine/definition"
)

// PluginName is how an Argo CD Application names the plugin.
const PluginName = "patchset"

// PluginParameter is an entry of an Argo CD Application's plugin.parameters.
type PluginParameter struct {
	Name   string            `json:"name"`
	String string            `json:"string,omitempty"`
	Map    map[string]string `json:"map,omitempty"`
	Array  []string          `json:"array,omitempty"`
}

// PluginSettings are what an Application's parameters say.
type PluginSettings struct {
	File   string
	Strict bool
	// declared are the parameters that are not the plugin's own, which the PatchSet must declare.
	variables, declared map[string]string
}

// NewPluginSettings returns those of an Application without parameters.
func NewPluginSettings() PluginSettings {
	return PluginSettings{File: DefaultFile, declared: map[string]string{}}
}

// Set takes in one parameter.
func (s *PluginSettings) Set(p PluginParameter) (err error) {
	takes := func(what string) error { return fmt.Errorf("the plugin parameter %q takes %s", p.Name, what) }
	switch {
	case p.Name == "variables" && p.String == "" && p.Array == nil:
		s.variables = p.Map
	case p.Name == "variables":
		return takes("a map")
	case p.Map != nil || p.Array != nil:
		return takes("a string")
	case p.Name != "file" && p.Name != "strict":
		s.declared[p.Name] = p.String
	case p.String == "":
	case p.Name == "file":
		s.File = p.String
	default:
		if s.Strict, err = strconv.ParseBool(p.String); err != nil {
			return takes(`"true" or "false"`)
		}
	}
	return nil
}

// Values returns what the Application gives the parameters and variables of a PatchSet.
func (s PluginSettings) Values(of *definition.Definition) (map[string]string, error) {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(s.declared)) {
		if !of.Parameters.Declares(name) {
			problems = append(problems, fmt.Errorf("the plugin parameter %q is not known; there are file, variables and strict, and the PatchSet's parameters", name))
		}
	}
	values := maps.Clone(s.declared)
	maps.Copy(values, s.variables)
	return values, errors.Join(problems...)
}
