package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// exclusiveFields returns the mutually exclusive fields of the map at a site. It matches on the fields that the schema
// declares, and so also recognizes Kubernetes' types inside a CRD.
func exclusiveFields(at site) []string {
	shape, name := at.place.Shape(), at.path.Last().Name
	isItemOf := func(list string) bool {
		return len(at.path) >= 2 && at.path.Last().IsItem && at.path[len(at.path)-2].Name == list
	}
	switch {
	case shape.Declares("valueFrom", "name", "value"), shape == nil && isItemOf("env"):
		return []string{"value", "valueFrom"}
	case shape.Declares("contentFrom", "content", "path"), shape == nil && isItemOf("files"): // Cluster API's
		return []string{"content", "contentFrom"}
	case name == "valueFrom":
		return []string{"configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"}
	case shape.Declares("httpGet", "exec", "tcpSocket"):
		return []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep"}
	case shape.Declares("emptyDir", "name", "hostPath", "projected"):
		return slices.DeleteFunc(slices.Sorted(maps.Keys(shape.Fields)), func(name string) bool { return name == "name" })
	case shape.Declares("minAvailable", "maxUnavailable") && (shape.Declares("selector") || isBudget(at.path)):
		return []string{"minAvailable", "maxUnavailable"}
	case shape.Declares("service", "url", "caBundle"):
		return []string{"service", "url"}
	}
	return nil
}

func isBudget(path change.Path) bool {
	text := strings.ToLower(path.String())
	return strings.Contains(text, "budget") || strings.Contains(text, "pdb")
}

func isProfile(name string) bool { return name == "seccompProfile" || name == "appArmorProfile" }

// ruledOutBy returns the field that the API server forbids beside this value of type, or "".
func ruledOutBy(kind *node.Node, at site) string {
	switch name := at.path.Last().Name; {
	case name == "strategy" && kind.Value() == "Recreate", (name == "strategy" || name == "updateStrategy") && kind.Value() == "OnDelete":
		return "rollingUpdate"
	case isProfile(name) && (kind.Value() == "RuntimeDefault" || kind.Value() == "Unconfined"):
		return "localhostProfile"
	}
	return ""
}

// displacedBy returns the fields of base that cannot stay beside a field of the patch.
func displacedBy(base *node.Node, field node.Field, at site) []string {
	var conflicting []string
	if exclusive := exclusiveFields(at); slices.Contains(exclusive, field.Name) {
		conflicting = exclusive
	} else if field.Name == "type" {
		conflicting = []string{ruledOutBy(field.Value, at)}
	}
	return slices.DeleteFunc(conflicting, func(name string) bool { return name == "" || name == field.Name || base.Get(name).Absent() })
}

// fillsAGap is false for a field that ifAbsent must skip: it conflicts with an existing field, or would mix two values
// that are each set as a whole, such as two probe handlers.
func fillsAGap(base *node.Node, field node.Field, at site) bool {
	isOneValue := isProfile(field.Name) || slices.Contains(exclusiveFields(at), field.Name)
	switch {
	case isOneValue && base.Get(field.Name).Is(node.Map), field.Name != "" && field.Name == ruledOutBy(base.Get("type"), at):
		return false
	case field.Name == "allowPrivilegeEscalation" && (base.Get("privileged").IsTrue() || slices.Contains(base.Get("capabilities", "add").Strings(), "CAP_SYS_ADMIN")):
		return field.Value.IsTrue()
	}
	return len(displacedBy(base, field, at)) == 0
}

func (m *Merger) removeDisplaced(editor *node.Editor, base, patch *node.Node, at site) {
	if base.Absent() {
		return
	}
	for _, field := range patch.Fields {
		at.line = field.Key.Line()
		var displaced []string
		if !editor.Field(field.Name).Value.Absent() {
			displaced = displacedBy(base, field, at)
		}
		if field.Name == "type" && at.place.Shape().Declares("clusterIP", "ports", "allocateLoadBalancerNodePorts") {
			displaced = m.changeServiceType(editor, base, patch, at)
		}
		for _, name := range displaced {
			if patch.Get(name) == nil {
				m.remove(editor, name, at)
			}
		}
	}
}

// changeServiceType takes out the node ports that a Service's new type does not allow, and returns
// the other fields that it does not.
func (m *Merger) changeServiceType(editor *node.Editor, base, patch *node.Node, at site) (displaced []string) {
	was, is := base.Get("type").Value(), cmp.Or(editor.Field("type").Value.Value(), "ClusterIP")
	if was == is || !slices.Contains([]string{"ClusterIP", "NodePort", "ExternalName"}, is) {
		return nil
	}
	if was == "LoadBalancer" {
		displaced = []string{"loadBalancerIP", "loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts", "healthCheckNodePort"}
	}
	if is == "NodePort" {
		return displaced
	}
	m.removeNodePorts(editor, patch, at)
	if is == "ExternalName" || isEmptyList(editor.Field("externalIPs").Value) {
		displaced = append(displaced, "externalTrafficPolicy")
	}
	return displaced
}

func isEmptyList(value *node.Node) bool {
	return value.Absent() || value.Is(node.List) && len(value.Items) == 0
}

// removeNodePorts removes nodePort from each port. One that the patch itself sets stays, so that validation reports
// it.
func (m *Merger) removeNodePorts(service *node.Editor, patch *node.Node, at site) {
	ports, list, place := service.Field("ports").Value, at.path.Field("ports"), at.place.Field("ports")
	items := slices.Clone(ports.Elements())
	for i, port := range items {
		isStated := func(given *node.Node) bool { return node.Equal(given.Get("nodePort"), port.Get("nodePort")) }
		if !slices.ContainsFunc(patch.Get("ports").Elements(), isStated) {
			editor := port.Edit()
			at.path = place.ItemPath(list, port, i)
			m.remove(editor, "nodePort", at)
			items[i] = editor.Node()
		}
	}
	if !slices.Equal(items, ports.Elements()) {
		service.Set(node.Field{Name: "ports", Value: ports.WithItems(items)})
	}
}
