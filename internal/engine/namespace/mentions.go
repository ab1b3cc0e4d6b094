package namespace

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/workload"
)

const nameLabel = "kubernetes.io/metadata.name"

// namespaceKey matches a name such as lease_namespace or POD_NS. It does not match vault.example/namespace,
// whose prefix says that another system's namespace is meant.
var namespaceKey = regexp.MustCompile(`(?i)(?:(?:^|[^/])namespaces?|[-_]ns)$`)

// otherSystem matches the settings whose namespace or path is usually Vault's, Temporal's or the like, even if it is spelled as this one.
var otherSystem = regexp.MustCompile(`(?i)^-*(?:vault|consul|nomad|temporal|redis)[-_.]?namespace$|service\.namespace$|^vault\.hashicorp\.com/agent-|(?:s3|bucket|key)[-_]?prefix$`)

// conditionOnNamespace matches the key of one of Kyverno's conditions, such as {{ request.namespace }}.
var conditionOnNamespace = regexp.MustCompile(`^\{\{\s*[\w.]*[nN]amespace\s*(?:\|\||\}\}$)`)

// rewriteMention returns a string with the new namespace, if the string names the old namespace itself
// rather than an object in it.
func (e *editing) rewriteMention(text workload.Text) (rewritten string, isMention bool) {
	const group = "system:serviceaccounts:"
	if text.Value.Text == group+e.From {
		return group + e.To, true
	}
	if host, found := strings.CutPrefix(text.Value.Text, e.From+"/"); found && e.object.Group == istioNetworking && text.Field == "hosts" {
		return e.To + "/" + host, true
	}
	if text.Value.Text == "!"+e.From { // Kyverno's negation
		return "!" + e.To, namespaceKey.MatchString(text.Field)
	}
	setting := text.Setting()
	if namespaceKey.MatchString(setting.Name) || e.isFlagOrVariable(text) && strings.Contains(strings.ToLower(setting.Name), "namespace") {
		list, found := e.rewriteListItem(setting.Value)
		return setting.Prefix + list, found
	}
	return e.To, text.Value.Text == e.From && holdsNamespace(text)
}

// isFlagOrVariable counts a ConfigMap's keys too, since envFrom makes variables of them.
func (e *editing) isFlagOrVariable(text workload.Text) bool {
	setting := text.Setting()
	return setting.Name != "" && (!setting.IsField || e.object.Kind == "ConfigMap" && text.Owner.Field == "data")
}

// rewriteListItem replaces the old namespace in a comma-separated list, which may have only one item.
func (e *editing) rewriteListItem(list string) (rewritten string, found bool) {
	items := strings.Split(list, ",")
	for i, item := range items {
		if strings.Trim(item, " ") == e.From {
			items[i], found = strings.Replace(item, e.From, e.To, 1), true
		}
	}
	return strings.Join(items, ","), found
}

// holdsNamespace reports whether a field, or the list that an item is in, holds the names of namespaces.
func holdsNamespace(text workload.Text) bool {
	field, owner := text.Field, text.Owner.Value
	switch {
	case field == "value" && conditionOnNamespace.MatchString(owner.Get("key").Value()):
		return true
	case field == "regex":
		labels := owner.Get("sourceLabels").Strings()
		return len(labels) == 1 && isNamespaceLabel(labels[0])
	case field == "names", field == "name" && text.Owner.Field != "metadata":
		return text.Owner.Field == "namespaces" || owner.Get("kind").Value() == "Namespace" || slices.Equal(owner.Get("kinds").Strings(), []string{"Namespace"})
	case !text.IsItem():
		// Rook's clusterID is the namespace of the Ceph cluster.
		isRook := field == "clusterID" && (text.Owner.Field == "parameters" || text.Owner.Field == "volumeAttributes")
		return isRook || field == nameLabel || text.Owner.HoldsLabels() && isNamespaceLabel(field)
	case field == "args", field == "command":
		return isCommandsNamespace(text)
	case field == "values":
		return isNamespaceLabel(owner.Get("key").Value())
	case field == "resourceNames":
		return slices.ContainsFunc(owner.Get("resources").Strings(), func(resource string) bool {
			return resource == "namespaces" || strings.HasPrefix(resource, "namespaces/")
		})
	}
	return field == "matchNames" || field == "exportTo" || namespaceKey.MatchString(field)
}

// isCommandsNamespace reports whether a container's argument is the namespace in a command such as kubectl -n NAME.
func isCommandsNamespace(text workload.Text) bool {
	container := text.Owner.Value
	words := []string{container.Get("image").Value()}
	if text.Field == "args" {
		words = append(words, container.Get("command").Strings()...)
	}
	for _, word := range container.Get(text.Field).Elements() {
		if word == text.Value {
			break
		}
		words = append(words, word.Value())
	}
	return commandLine.MatchString(strings.Join(words, " ") + " ")
}

func isNamespaceLabel(key string) bool {
	return key == nameLabel || key == "rook_cluster" || strings.HasSuffix(strings.ToLower(key), "namespace")
}
