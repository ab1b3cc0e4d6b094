package namespace

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/workload"
)

const nameLabel = "kubernetes.io/metadata.name"

// rewriteMention returns a string with the new namespace, if the string names the old namespace itself
// rather than an object in it.
func (e *editing) rewriteMention(text workload.Text) (rewritten string, isMention bool) {
	const group = "system:serviceaccounts:"
	if text.Value.Text == group+e.From {
		return group + e.To, true
	}
	if e.object.Group == istioNetworking && text.Field == "hosts" && text.Value.Text == e.From+"/*" {
		return e.To + "/*", true
	}
	if setting := text.Setting(); e.isFlagOrVariable(text) && strings.Contains(strings.ToLower(setting.Name), "namespace") {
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
	case !text.IsItem():
		return field == "namespace" || field == nameLabel || strings.HasSuffix(field, "Namespace") || text.Owner.HoldsLabels() && isNamespaceLabel(field)
	case field == "values":
		return isNamespaceLabel(owner.Get("key").Value())
	case field == "resourceNames":
		return slices.ContainsFunc(owner.Get("resources").Strings(), func(resource string) bool {
			return resource == "namespaces" || strings.HasPrefix(resource, "namespaces/")
		})
	}
	return field == "namespaces" || field == "matchNames" || field == "exportTo" || strings.HasSuffix(field, "Namespaces")
}

func isNamespaceLabel(key string) bool {
	return key == nameLabel || strings.HasSuffix(strings.ToLower(key), "namespace")
}

// inText matches what comes before a namespace in a query, a selector, a command or a configuration file.
var inText = regexp.MustCompile(`(?i)(?:(?:namespace|metadata\.name)[\\"']*[ \t]*(?:=~|!~|!=|==|=|:)[ \t]*[\\"']*|-namespace[ \t]+["']?|system:serviceaccounts?:)$`)

// isMentionedInText reports whether a query, a command or a configuration file names the old namespace.
func (e *editing) isMentionedInText(text string) bool {
	const lookBack = 40
	for from := 0; ; {
		i := strings.Index(text[from:], e.From)
		if i < 0 {
			return false
		}
		start := from + i
		from = start + len(e.From)
		isWholeName := from == len(text) || !isNameByte(text[from]) && text[from] != '_'
		isPrincipalPattern := strings.HasSuffix(text[:start], "/ns/") && strings.HasPrefix(text[from:], "/*")
		if isPrincipalPattern || isWholeName && inText.MatchString(text[max(0, start-lookBack):start]) {
			return true
		}
	}
}
