// Package privilege finds what one set of objects may do in a cluster that an earlier set could not.
package privilege

import "github.com/patchset-dev/patchset/internal/engine/manifest"

// Type is the way in which a privilege is gained.
type Type string

// The types.
const (
	PodSecurity Type = "podSecurity"
	Binding     Type = "binding"
	Rule        Type = "rule"
)

// Gain is one new privilege. Its JSON form is part of the report format.
type Gain struct {
	Type    Type        `json:"type"`
	Object  manifest.ID `json:"object"`
	Message string      `json:"message"`
}
