package schema

import "cmp"

// PodTemplate returns Kubernetes' type for a pod template.
func (c *Catalog) PodTemplate() *Type { return c.builtins.podTemplate }

// InCustomResource reports whether the place is in an object that is not one of Kubernetes' own, and not in text.
func (p Place) InCustomResource() bool { return p.kind != nil && !p.isBuiltin }

// AsPodList returns the place as the list of that name in a Pod's spec or in a container.
func (p Place) AsPodList(name string) Place {
	p.native = cmp.Or(p.builtins.podSpec.Field(name), p.builtins.podSpec.Field("containers").Item().Field(name))
	return p
}
