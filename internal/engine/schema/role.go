package schema

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Role is the part that a place plays in a workload.
type Role uint8

// The roles.
const (
	Plain Role = iota
	ContainerList
	Container
	PodTemplate
)

// search says how containers may be found at and beneath a place.
type search uint8

const (
	searchAll search = iota
	searchDeclared
	searchNothing
)

// MayHoldContainers reports whether a search for containers should go on beneath the place.
func (p Place) MayHoldContainers() bool {
	return p.search == searchAll || p.search == searchDeclared && p.Type() != nil
}

// DeclaresContainers reports whether the schema has a list of containers at spec.containers.
func (p Place) DeclaresContainers() bool {
	return p.search != searchNothing && p.Type().Field("spec").Field("containers").Item().isContainer()
}

func (p Place) searchUnder(name string, child *Type) search {
	switch name {
	case "status":
		return searchNothing
	case "values", "valuesObject", "patch", "patches", "pattern", "anyPattern", "patchStrategicMerge", "kernelBoot":
		// These hold Helm values, policies or patches as data.
		if child.isFreeForm() {
			return max(p.search, searchDeclared)
		}
	}
	if child == nil && !p.Type().isFreeForm() {
		return searchNothing // the schema describes the parent, and this is no part of it
	}
	return p.search
}

func (p *Place) assumeRole(name string, values []*node.Node) {
	if p.search == searchNothing {
		return
	}
	switch t := p.Type(); {
	case t.Item().isContainer(), p.guesses(values, func(value *node.Node) bool { return looksLikeContainers(name, value) }):
		p.Role = ContainerList
		if !p.native.Item().isContainer() {
			p.native = p.builtins.podSpec.Field("containers")
		}
	case t.isContainer(), p.guesses(values, func(value *node.Node) bool { return looksLikeContainer(name, value) }):
		p.becomeContainer()
	case p.DeclaresContainers(), slices.ContainsFunc(values, looksLikePodTemplate) && p.step("spec").step("containers").isUndescribed():
		p.Role, p.native = PodTemplate, p.builtins.podTemplate
	}
}

// guesses reports whether no schema describes the place, and one of its values passes the test.
func (p Place) guesses(values []*node.Node, looksRight func(*node.Node) bool) bool {
	return p.isUndescribed() && slices.ContainsFunc(values, looksRight)
}

func (p Place) isUndescribed() bool { return p.search == searchAll && p.Type().isFreeForm() }

func (p *Place) becomeContainer() {
	p.Role, p.search = Container, searchNothing
	if !p.native.isContainer() {
		p.native = p.builtins.podSpec.Field("containers").Items
	}
}

func looksLikeContainers(name string, value *node.Node) bool {
	switch {
	case name == "containers" || name == "initContainers" || name == "ephemeralContainers":
		return slices.ContainsFunc(value.Elements(), func(item *node.Node) bool { return item.Is(node.Map) })
	case name == "sidecars" || name == "steps" || strings.HasSuffix(name, "Containers"):
		return slices.ContainsFunc(value.Elements(), hasImage)
	}
	return false
}

func looksLikeContainer(name string, value *node.Node) bool {
	return (name == "container" || name == "script") && hasImage(value)
}

// looksLikePodTemplate also holds for a template whose main container is left to an operator.
func looksLikePodTemplate(value *node.Node) bool {
	containers := value.Get("spec", "containers")
	return containers.Is(node.List) && len(containers.Items) == 0 ||
		looksLikeContainers("containers", containers) || looksLikeContainers("initContainers", value.Get("spec", "initContainers"))
}

func hasImage(value *node.Node) bool { return value.Get("image").Is(node.String) }
