package cmp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/input/project"
)

// parameter is an entry of ARGOCD_APP_PARAMETERS, and of the announcement.
type parameter struct {
	Name           string            `json:"name"`
	Title          string            `json:"title,omitempty"`
	Tooltip        string            `json:"tooltip,omitempty"`
	Required       bool              `json:"required,omitempty"`
	ItemType       string            `json:"itemType,omitempty"`
	CollectionType string            `json:"collectionType,omitempty"`
	String         string            `json:"string,omitempty"`
	Map            map[string]string `json:"map,omitempty"`
	Array          []string          `json:"array,omitempty"`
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
	if _, read, err := a.read(given.file); err == nil {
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

// settings are an Application's parameters.
type settings struct {
	file      string
	variables map[string]string
	strict    bool
	// declared are the other parameters, which the PatchSet must declare.
	declared map[string]string
}

// values returns what the Application gives the parameters and variables of a PatchSet.
func (s settings) values(of *definition.Definition) (map[string]string, error) {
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

func readParameters(text string) (settings, error) {
	given := settings{file: project.DefaultFile, declared: map[string]string{}}
	if text == "" {
		return given, nil
	}
	var parameters []parameter
	if err := json.Unmarshal([]byte(text), &parameters); err != nil {
		return given, fmt.Errorf("ARGOCD_APP_PARAMETERS is not a JSON list of parameters: %w", err)
	}
	var problems []error
	for _, p := range parameters {
		if err := given.set(p); err != nil {
			problems = append(problems, fmt.Errorf("the plugin parameter %q %w", p.Name, err))
		}
	}
	return given, errors.Join(problems...)
}

func (s *settings) set(p parameter) (err error) {
	isString := p.Map == nil && p.Array == nil
	switch {
	case p.Name == "variables" && p.String == "" && p.Array == nil:
		s.variables = p.Map
	case p.Name == "variables":
		return errors.New("takes a map")
	case !isString:
		return errors.New("takes a string")
	case !isOwn(p.Name):
		s.declared[p.Name] = p.String
	case p.String == "":
	case p.Name == "file":
		s.file = p.String
	default:
		if s.strict, err = strconv.ParseBool(p.String); err != nil {
			return errors.New(`takes "true" or "false"`)
		}
	}
	return nil
}
