package cmp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/input/project"
)

// parameter is an entry of the announcement.
type parameter struct {
	Name           string `json:"name"`
	Title          string `json:"title,omitempty"`
	Tooltip        string `json:"tooltip,omitempty"`
	Required       bool   `json:"required,omitempty"`
	ItemType       string `json:"itemType,omitempty"`
	CollectionType string `json:"collectionType,omitempty"`
	String         string `json:"string,omitempty"`
}

// ownParameters are the plugin's, whatever the PatchSet declares.
func ownParameters() []parameter {
	return []parameter{
		{Name: "file", Title: "PatchSet file", Tooltip: "The PatchSet's file, relative to the application's path.", String: project.DefaultFile},
		{Name: "variables", Title: "Variables", Tooltip: "Values for the PatchSet's parameters, or else for its variables.", CollectionType: "map"},
		{Name: "strict", Title: "Strict", Tooltip: "Treat warnings as errors.", ItemType: "boolean", String: "false"},
	}
}

func isOwn(name string) bool {
	return slices.ContainsFunc(ownParameters(), func(own parameter) bool { return own.Name == name })
}

// Announce writes the parameters that an Application may set: the plugin's own, and those of its PatchSet.
func (a Application) Announce(out io.Writer) error {
	announced := ownParameters()
	given, _ := readParameters(a.Env["ARGOCD_APP_PARAMETERS"]) // Generate reports every error
	if _, read, err := a.read(given.File); err == nil {
		for _, declared := range read.Definition.Spec.Parameters {
			if !isOwn(declared.Name) && !strings.HasPrefix(declared.Name, project.ArgoCDAppPrefix) {
				announced = append(announced, announcement(declared))
			}
		}
	}
	return json.NewEncoder(out).Encode(announced)
}

func announcement(declared v1alpha1.Parameter) parameter {
	announced := parameter{Name: declared.Name, Title: declared.Name, Tooltip: declared.Description}
	switch value, _ := (definition.Origin{}).Tree(declared.Default); { // it was read as JSON
	case value.Absent():
		announced.Required = true
	case value.IsScalar():
		announced.String = value.Value()
	default: // as a string, the UI would send it back as text
		announced.Tooltip = strings.TrimSpace(announced.Tooltip + " (default: " + value.String() + ")")
	}
	return announced
}

func readParameters(text string) (project.PluginSettings, error) {
	given := project.NewPluginSettings()
	if text == "" {
		return given, nil
	}
	var parameters []project.PluginParameter
	if err := json.Unmarshal([]byte(text), &parameters); err != nil {
		return given, fmt.Errorf("ARGOCD_APP_PARAMETERS is not a JSON list of parameters: %w", err)
	}
	var problems []error
	for _, p := range parameters {
		problems = append(problems, given.Set(p))
	}
	return given, errors.Join(problems...)
}
