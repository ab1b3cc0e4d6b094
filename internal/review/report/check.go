package report

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// Check is what checking a repository found.
type Check struct {
	Version int `json:"version"`
	// OK is true if nothing failed. Partial is true if something could not be checked.
	OK      bool `json:"ok"`
	Partial bool `json:"partial,omitempty"`
	// Since is the ref that was compared with, if any.
	Since     string    `json:"since,omitempty"`
	PatchSets []Checked `json:"patchSets"`
}

// Library is the Kind of an entry that is about a file of patches in all its uses.
const Library = "Library"

// Checked is one PatchSet in one cluster, or something else that stood in the way of checking PatchSets.
type Checked struct {
	// Kind is empty for a PatchSet, and for a file that could not be read as one.
	Kind      string `json:"kind,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	diag.Position
	// Cluster is empty for a PatchSet that was checked as a file. Application names the Argo CD Application that renders it.
	Cluster     string `json:"cluster,omitempty"`
	Application string `json:"application,omitempty"`
	OK          bool   `json:"ok"`
	// Unused is true for a library that none of the PatchSets uses, and that was therefore only compiled.
	Unused  bool `json:"unused,omitempty"`
	Objects int  `json:"objects"`
	// Digest is the checksum of the output, if all of it is known.
	Digest      string    `json:"digest,omitempty"`
	Diagnostics diag.List `json:"diagnostics"`
	Notes       diag.List `json:"notes,omitempty"`
	// Unchecked says what could not be checked, and why.
	Unchecked diag.List `json:"unchecked,omitempty"`
	Upgrade   *Upgrade  `json:"upgrade,omitempty"`
}

// NewCheck groups the entries by cluster.
func NewCheck(since string, entries []Checked) *Check {
	slices.SortStableFunc(entries, func(a, b Checked) int { return strings.Compare(a.Cluster, b.Cluster) })
	return &Check{
		Version: FormatVersion, Since: since, PatchSets: entries,
		OK:      !slices.ContainsFunc(entries, func(entry Checked) bool { return !entry.OK }),
		Partial: slices.ContainsFunc(entries, func(entry Checked) bool { return len(entry.Unchecked) > 0 }),
	}
}

// Label names it by its cluster, its file and its own name, as far as it has them.
func (c Checked) Label() string {
	if c.Cluster == "" {
		return c.NameInCluster()
	}
	return "[" + c.Cluster + "] " + c.NameInCluster()
}

// NameInCluster is Label without the cluster.
func (c Checked) NameInCluster() string {
	switch {
	case c.Name == "":
		return c.File
	case c.Application != "":
		return c.File + " (Application " + c.Application + ")"
	case c.Kind != "":
		return c.File + " (" + c.Kind + " " + c.Name + ")"
	}
	return c.File + " (" + c.Name + ")"
}
