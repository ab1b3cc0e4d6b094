package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/privilege"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// danger is one DANGER, in the pieces between which its line may wrap.
type danger []string

// dangersOf says what applying the objects would destroy, or fail to do.
func dangersOf(upgrade *report.Upgrade) []danger {
	var dangers []danger
	pruned := slices.DeleteFunc(slices.Clone(upgrade.Objects), func(object report.ObjectUpgrade) bool { return !object.Destructive })
	for _, ofKind := range groupBy(pruned, func(object report.ObjectUpgrade) string { return object.Kind }) {
		kind := ofKind[0].Kind
		lostWithOne, lostWithMany := "all data in it", "all data in them"
		if !slices.Contains([]string{"Namespace", "CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim", "Secret", "ConfigMap"}, kind) {
			lostWithOne, lostWithMany = "whatever it manages", "whatever they manage"
		}
		if len(ofKind) > mostOfKind {
			dangers = append(dangers, strings.Fields(diag.Count(len(ofKind), kind)+" are removed: "+upgrade.Pruner+" would prune them, and "+lostWithMany))
			continue
		}
		for _, object := range ofKind {
			dangers = append(dangers, strings.Fields(object.String()+" is removed: "+upgrade.Pruner+" would prune it, and "+lostWithOne))
		}
	}
	for _, alike := range groupBy(upgrade.Refusals, func(r report.Refusal) string { return fmt.Sprint(r.CRD, "\n", r.Path, "\n", r.Message) }) {
		dangers = append(dangers, refused(alike))
	}
	return dangers
}

// refused describes objects that are refused for the same reason.
func refused(alike []report.Refusal) danger {
	var names []string
	for _, refusal := range alike {
		names = append(names, strings.TrimSuffix(refusal.Object.String()+" of "+refusal.PatchSet, " of "))
	}
	first, pieces := alike[0], listed(strings.Split(diag.Join(names), ", "))
	switch {
	case first.CRD != "":
		pieces = append(pieces, "would no longer fit", "the CRD", first.CRD+":")
	case first.Invalid:
		pieces = append(pieces, "would be refused:")
	default:
		pieces = append(pieces, "cannot be updated:")
	}
	if path := first.Path.String(); path != "" && !strings.HasPrefix(first.Message, path+" ") {
		pieces = append(pieces, path+":")
	}
	pieces = append(pieces, unsplitIfShort(first.Message)...)
	if first.Hint != "" {
		pieces = append(pieces, unsplitIfShort("("+first.Hint+")")...)
	}
	return pieces
}

// unsplitIfShort keeps a message on one line if it fits on one, so that it can be searched for.
func unsplitIfShort(message string) []string {
	const indentation = 4
	if len(message) <= width-indentation {
		return []string{message}
	}
	return strings.Fields(message)
}

func (p *page) dangers(upgrade *report.Upgrade, indent string) {
	for _, each := range dangersOf(upgrade) {
		p.wrapped(red, indent, append([]string{"DANGER:"}, each...)...)
	}
	hint := "if you replace it yourself, add it to removals.allow"
	if slices.ContainsFunc(upgrade.Refusals, report.Refusal.IsSolvedByForce) {
		hint = "to have an object deleted with its data and created again, annotate it with kustomize.toolkit.fluxcd.io/force: enabled, or Argo CD's Force=true; " + hint
	}
	if slices.ContainsFunc(upgrade.Refusals, report.Refusal.IsSolvedByReplacing) {
		p.wrapped(faint, indent+"  ", strings.Fields(hint)...)
	}
}

// privileges shows the first few new privileges of each type.
func (p *page) privileges(upgrade *report.Upgrade, indent string) {
	const mostOfType = 6
	if len(upgrade.Privileges) > 0 {
		p.line(yellow, "%sNew privileges:", indent)
	}
	for _, ofType := range groupBy(upgrade.Privileges, func(gain privilege.Gain) string { return string(gain.Type) }) {
		for _, gain := range ofType[:min(mostOfType, len(ofType))] {
			subject, list, hasList := strings.Cut(gain.Message, ": ")
			if hasList {
				subject += ": " + diag.Join(strings.Split(list, ", "))
			}
			p.wrapped(normal, indent+"  ", append([]string{gain.Object.String()}, strings.Fields(subject)...)...)
		}
		if len(ofType) > mostOfType {
			p.line(normal, "%s  and %d more, which --format json lists", indent, len(ofType)-mostOfType)
		}
	}
}
