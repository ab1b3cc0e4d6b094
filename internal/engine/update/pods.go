package update

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// podSpec lets a Pod change its images, shorten its deadline, gain tolerations and lose scheduling gates.
func podSpec(c *comparison) {
	c.keepItemsOf("spec.tolerations", c.old, c.updated, "a Pod's tolerations can only be added to")
	c.keepItemsOf("spec.schedulingGates", c.updated, c.old, "a Pod's scheduling gates can only be removed")
	const deadline = "spec.activeDeadlineSeconds"
	if old, updated := get(c.old, deadline), get(c.updated, deadline); old != nil && isKnown(old, updated) && (updated == nil || number(updated) > number(old)) {
		c.refuse(deadline, "a Pod's deadline can only be shortened")
	}
	if get(c.old, "spec.schedulingGates") != nil {
		c.ignore("spec.nodeSelector", "spec.affinity.nodeAffinity")
	}
	// Admission fills in the priority and the overhead, and the scheduler the node.
	immutableIfStated("spec.priority", "spec.preemptionPolicy", "spec.overhead")(c)
	immutableOnceSet("spec.nodeName")(c)
	c.ignore("spec.tolerations", "spec.schedulingGates", deadline, "spec.priority", "spec.preemptionPolicy", "spec.overhead", "spec.nodeName")
	c.keepServiceAccount("spec")
	for _, list := range containerLists {
		written := func(pod *node.Node, index int) *node.Node {
			return item(pod.Get("spec", list), index).Get("imagePullPolicy")
		}
		c.updated = c.updated.With("spec", mapItems(c.updated.Get("spec"), list, func(i int, container *node.Node) *node.Node {
			old := item(c.old.Get("spec", list), i)
			if written(c.updatedManifest, i).Absent() && written(c.oldManifest, i).Absent() {
				container = container.With("imagePullPolicy", old.Get("imagePullPolicy")) // the old image's default is stored
			}
			return container.With("image", old.Get("image"))
		}))
	}
	immutable("spec")(c)
}

// keepItemsOf refuses the update unless each item of one version's list is in the other's.
func (c *comparison) keepItemsOf(field string, one, other *node.Node, message string) {
	if !isKnown(get(one, field), get(other, field)) {
		return
	}
	identity := func(item *node.Node) string { return item.With("tolerationSeconds", nil).Fingerprint() }
	kept := map[string]bool{}
	for _, item := range get(other, field).Elements() {
		kept[identity(item)] = true
	}
	if slices.ContainsFunc(get(one, field).Elements(), func(item *node.Node) bool { return !kept[identity(item)] && !isDefaultToleration(item) }) {
		c.refuse(field, message)
	}
}

// isDefaultToleration reports whether admission adds a toleration again when it is removed.
func isDefaultToleration(item *node.Node) bool {
	return slices.Contains([]string{"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}, item.Get("key").Value())
}

// keepServiceAccount allows for a manifest that stops naming its service account. The API server holds a
// copy in the deprecated field, and restores the name from that.
func (c *comparison) keepServiceAccount(spec string) {
	if get(c.updatedManifest, spec+".serviceAccountName").Absent() && get(c.updatedManifest, spec+".serviceAccount").Absent() {
		c.ignore(spec + ".serviceAccountName")
	}
}

func number(value *node.Node) int {
	parsed, _ := strconv.Atoi(value.Value()) // validation refuses anything else
	return parsed
}

// jobTemplate lets a suspended Job change where its Pods run, and, as newer versions of Kubernetes do, their resources.
func jobTemplate(c *comparison) {
	const spec = "spec.template.spec"
	c.keepServiceAccount(spec)
	if suspend := get(c.old, "spec.suspend"); suspend.IsTrue() || suspend.IsUnresolved() {
		c.ignore("spec.template.metadata", spec+".nodeSelector", spec+".tolerations", spec+".schedulingGates", spec+".affinity.nodeAffinity")
		for _, list := range containerLists {
			withoutResources := func(_ int, container *node.Node) *node.Node { return container.With("resources", nil) }
			c.old = set(c.old, spec, mapItems(get(c.old, spec), list, withoutResources))
			c.updated = set(c.updated, spec, mapItems(get(c.updated, spec), list, withoutResources))
		}
	}
	immutable("spec.template")(c)
}

// jobCompletions lets an indexed Job change its completions together with its parallelism.
func jobCompletions(c *comparison) {
	const field = "spec.completions"
	if get(c.old, field) == nil && get(c.updated, field) == nil {
		return
	}
	one := node.NewPlain("1")
	completions := func(job *node.Node) *node.Node {
		if get(job, field) == nil && get(job, "spec.parallelism") == nil {
			return one
		}
		return get(job, field)
	}
	if get(c.updated, "spec.completionMode").Value() != "NonIndexed" {
		if _, differs := firstDifference(nil, completions(c.updated), cmp.Or(get(c.updated, "spec.parallelism"), one)); !differs {
			return
		}
	}
	c.keep(field, completions(c.old), completions(c.updated))
}
