package validation

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

func selectsItsPods(c cursor) {
	selector, template := c.field("selector"), c.Get("template")
	given := template.Get("metadata", "labels")
	unknownKey := slices.ContainsFunc(given.Entries(), func(label node.Field) bool { return label.Key.IsPlaceholder() })
	if !selector.Is(node.Map) || unknownKey || template.IsUnresolved() || template.Get("metadata").IsUnresolved() || given.IsUnresolved() {
		return
	}
	const hint = "give the template the labels that the selector asks for; a selector cannot be changed once it is applied"
	wanted := selector.Get("matchLabels")
	if len(wanted.Entries()) == 0 && !wanted.IsUnresolved() && isUnset(selector.Get("matchExpressions")) {
		selector.fail("", "the selector is empty")
	}
	for _, label := range wanted.Entries() {
		has := given.Get(label.Name)
		if !label.Key.IsUnresolved() && !label.Value.IsUnresolved() && !has.IsUnresolved() && (has == nil || has.Value() != label.Value.Value()) {
			selector.fail(hint, "the selector does not match the template's labels: it asks for %s=%s", label.Name, label.Value.Value())
		}
	}
	for _, expression := range selector.Get("matchExpressions").Elements() {
		if has := given.Get(expression.Get("key").Value()); !expression.Any((*node.Node).IsUnresolved) && !has.IsUnresolved() && !satisfies(has, expression) {
			selector.fail(hint, "the selector does not match the template's labels: it asks for %s", expression.Normalized(true))
		}
	}
}

func satisfies(label, expression *node.Node) bool {
	listed := label != nil && slices.Contains(expression.Get("values").Strings(), label.Value())
	switch expression.Get("operator").Value() {
	case "In":
		return listed
	case "NotIn":
		return !listed
	case "Exists":
		return label != nil
	case "DoesNotExist":
		return label == nil
	}
	return true
}

func restartsAlways(c cursor) {
	pod := c.field("template", "spec")
	oneOf("restartPolicy", "Always")(pod)
	forbidden("on Pods that are kept running", "activeDeadlineSeconds")(pod)
}

func endsSomeTime(c cursor) {
	if pod := c.field("template", "spec"); !c.Get("template").IsUnresolved() && !pod.Node.IsUnresolved() && pod.is("restartPolicy", "", "Always") {
		pod.fail("", "a Job's restartPolicy must be Never or OnFailure")
	}
}

func canMeetDeadline(c cursor) {
	const defaultDeadline = "600"
	deadline := cmp.Or(c.Get("progressDeadlineSeconds"), node.NewPlain(defaultDeadline))
	ready, _ := numberOf(c.Get("minReadySeconds"))
	if seconds, known := numberOf(deadline); known && seconds <= ready {
		c.fail("", "progressDeadlineSeconds %s must be above minReadySeconds %.0f", deadline, ready)
	}
}

func makesProgress(c cursor) {
	if c.is("maxSurge", "0", "0%") && c.is("maxUnavailable", "0", "0%") {
		c.fail("", "maxSurge and maxUnavailable may not both be 0")
	}
}

const noVolume = "the mount %q has no volume of that name"

func mountsHaveVolumes(c cursor) {
	var names []string
	for _, list := range []*node.Node{c.Get("volumes"), c.v.root.Get("spec", "volumeClaimTemplates")} {
		if list.IsUnresolved() {
			return
		}
		for _, volume := range list.Elements() {
			name := cmp.Or(volume.Get("name"), volume.Get("metadata", "name"))
			if volume.IsUnresolved() || name.IsUnresolved() {
				return
			}
			names = append(names, name.Value())
		}
	}
	for _, container := range c.items("containers", "initContainers") {
		for _, mount := range container.Get("volumeMounts").Elements() {
			if name, known := text(mount.Get("name")); known && name != "" && !slices.Contains(names, name) {
				container.field("volumeMounts").fail("add the volume with a pod patch; the pod has "+cmp.Or(diag.Join(names), "no volumes"), noVolume, name)
			}
		}
	}
}

func onlySidecarsHaveProbes(c cursor) {
	for _, container := range c.items("initContainers") {
		for _, name := range []string{"livenessProbe", "readinessProbe", "startupProbe", "lifecycle"} {
			if container.is("restartPolicy", "", "Never", "OnFailure") && isSet(container.Get(name)) {
				container.field(name).fail("leave init containers out with containers: {fields: [containers]}",
					"an init container may have no %s, unless restartPolicy: Always makes it a sidecar", name)
			}
		}
	}
}

// Quantity parses a quantity. It passes over one with a huge exponent, which would take long to compare.
func Quantity(value *node.Node) (resource.Quantity, bool) {
	const longest = 24
	written := value.Value()
	if _, exponent, _ := strings.Cut(strings.ToLower(written), "e"); len(written) > longest || len(exponent) > len("+00") {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(written)
	return quantity, err == nil
}

func requestsWithinLimits(c cursor) {
	for _, name := range []string{"limits", "requests"} {
		for _, entry := range c.Get(name).Entries() {
			if quantity, known := Quantity(entry.Value); known && quantity.Sign() < 0 {
				c.field(name, entry.Name).fail("", "%s is negative", entry.Value)
			}
		}
	}
	for _, entry := range c.Get("requests").Entries() {
		stated := c.Get("limits", entry.Name)
		request, requestKnown := Quantity(entry.Value)
		if limit, limitKnown := Quantity(stated); requestKnown && limitKnown && request.Cmp(limit) > 0 {
			c.fail("raise the limit, or lower the request", "the request of %s %s is above its limit of %s", entry.Value.Value(), entry.Name, stated.Value())
		}
	}
}

func privilegedMayEscalate(c cursor) {
	if c.Get("privileged").IsTrue() && c.is("allowPrivilegeEscalation", "false") {
		c.fail("leave this container out, or set options.ifAbsent", "privileged: true does not go with allowPrivilegeEscalation: false")
	}
	if slices.Contains(c.Get("capabilities", "add").Strings(), "CAP_SYS_ADMIN") && c.is("allowPrivilegeEscalation", "false") {
		c.fail("leave this container out", "adding CAP_SYS_ADMIN does not go with allowPrivilegeEscalation: false")
	}
}

func localProfile(c cursor) {
	when("type", []string{"Localhost"}, required("localhostProfile"))(c)
	when("type", []string{"RuntimeDefault", "Unconfined"}, forbidden("unless the type is Localhost", "localhostProfile"))(c)
}

func hasOneSource(c cursor) {
	atMostOne(slices.DeleteFunc(c.Names(), func(name string) bool { return name == "name" })...)(c)
}

// devicesHaveLimits checks extended resources, which cannot be overcommitted.
func devicesHaveLimits(c cursor) {
	for _, request := range c.Get("requests").Entries() {
		isDevice := strings.Contains(request.Name, "/") && !strings.Contains(request.Name, "kubernetes.io/")
		if isDevice && !c.Get("limits").IsUnresolved() && c.Get("limits", request.Name).Absent() {
			c.fail("give it a limit of the same amount", "%s is requested without a limit", request.Name)
		}
	}
}

func hostPortsAreContainerPorts(c cursor) {
	for _, container := range c.items("containers") {
		for _, port := range container.items("ports") {
			if host, inner := port.Get("hostPort"), port.Get("containerPort"); isSet(host) && isSet(inner) && !port.is("hostPort", "0", inner.Value()) {
				port.fail("", "with hostNetwork, hostPort must equal containerPort")
			}
		}
	}
}
