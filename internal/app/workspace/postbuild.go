package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	// enabled is false if Flux substitutes nothing.
	enabled bool
	values  map[string]string
	// secret says where the value is of each variable that is known only by name.
	secret map[string]string
	// absent names the ConfigMaps and Secrets that are not in the repository, and so may have any variable.
	absent []string
	// inherited are the unknown values that may be inside the known ones, or in the Kustomization's patches.
	inherited []unknownValue
}

// substitutedFrom returns the names in the substituteFrom of any of the Kustomizations.
func substitutedFrom(kustomizations []*applied) map[string]bool {
	names := map[string]bool{}
	for _, k := range kustomizations {
		for _, ref := range k.Header().Get("spec", "postBuild", "substituteFrom").Elements() {
			names[ref.Get("name").Value()] = true
		}
	}
	return names
}

// variablesOf follows Flux's order: a later entry of substituteFrom wins, and substitute wins over all.
func (c *cluster) variablesOf(k *kustomization) variables {
	postBuild := k.spec().Get("postBuild")
	v := variables{values: map[string]string{}, secret: map[string]string{}, inherited: k.unknown}
	for _, ref := range postBuild.Get("substituteFrom").Elements() {
		key := source.Key{Kind: ref.Get("kind").Value(), Namespace: k.Namespace, Name: ref.Get("name").Value()}
		label := fmt.Sprintf("the %s %s", key.Kind, key.Name)
		object := c.variablesIn(key, k)
		if object == nil {
			v.absent = append(v.absent, label)
			continue
		}
		v.inherited = slices.Concat(v.inherited, object.unknown)
		for _, field := range slices.Concat(object.Header().Get("data").Entries(), object.Header().Get("stringData").Entries()) {
			v.values[field.Name], v.secret[field.Name] = field.Value.Value(), ""
			if object.IsSecret() || field.Value.IsEncrypted() {
				v.values[field.Name], v.secret[field.Name] = placeholder(field.Name), label
			}
		}
	}
	for _, field := range postBuild.Get("substitute").Entries() {
		v.values[field.Name], v.secret[field.Name] = field.Value.Value(), ""
	}
	v.enabled = len(v.values)+len(v.absent) > 0 || postBuild.Get("substituteStrategy").Value() == "Always"
	for name, value := range c.Set {
		if _, isKnown := v.values[name]; v.secret[name] != "" || !isKnown && len(v.absent) > 0 {
			v.values[name], v.secret[name] = value, ""
		}
	}
	return v
}

// variablesIn returns a ConfigMap or Secret of the cluster. One that nothing applies, such as one that is applied by hand
// beside the starts, is taken from the nearest file that belongs to no other cluster.
func (c *cluster) variablesIn(key source.Key, k *kustomization) *applied {
	if object := c.find(key, k.applied); object != nil || !c.hasSettled {
		return object
	}
	written := cached(&c.named, key.Name, func() []*manifest.Object { return c.index().Named(key.Name) })
	written = slices.DeleteFunc(slices.Clone(written), func(object *manifest.Object) bool {
		file := object.Start.File
		return !isBeneath(file, c.dir) && slices.ContainsFunc(c.others, func(other *cluster) bool {
			return other.read[history.RealPath(file)] || isBeneath(file, other.dir) && !isBeneath(c.dir, other.dir)
		})
	})
	if object, _ := project.Nearest(written, key, k.file); object != nil { // of two that are as near, neither is known to be meant
		return c.written(object)
	}
	return nil
}

// fill substitutes a built object. Each unknown variable is replaced by its own placeholder.
func (v variables) fill(ctx context.Context, text string) (filled string, unknown []unknownValue, err error) {
	filled = text
	if v.enabled && strings.Contains(text, "$") {
		var values map[string]string
		values, unknown = v.valuesFor(text)
		if filled, err = kustomize.PostBuild(ctx, text, values); err != nil {
			return text, nil, err
		}
	}
	for _, value := range v.inherited {
		if strings.Contains(filled, placeholder(value.name)) && !slices.ContainsFunc(unknown, func(u unknownValue) bool { return u.name == value.name }) {
			unknown = append(unknown, value)
		}
	}
	return filled, unknown, nil
}

// variablesInText returns the names of a text's variables, sorted and each once.
func variablesInText(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(kustomize.Variables(text))))
}

func (v variables) valuesFor(text string) (values map[string]string, unknown []unknownValue) {
	values = map[string]string{}
	for _, name := range variablesInText(text) {
		value, isDefined := v.values[name]
		switch {
		case v.secret[name] != "":
			values[name], unknown = value, append(unknown, unknownValue{name, "is in " + v.secret[name]})
		case isDefined:
			values[name] = value
		case slices.ContainsFunc(v.inherited, func(u unknownValue) bool { return u.name == name }):
			values[name] = placeholder(name) // the Kustomization above would have filled it in
		case len(v.absent) > 0:
			unknown = append(unknown, unknownValue{name, "may be in " + strings.Join(v.absent, " or ") + ", which is not in the repository"})
			if strings.Contains(text, placeholder(name)) || !hasDefault(text, name) {
				values[name] = placeholder(name) // else its default is the better guess
			}
		}
	}
	return values, unknown
}

func hasDefault(text, name string) bool {
	return slices.ContainsFunc([]string{"-", "=", ":-", ":="}, func(operator string) bool { return strings.Contains(text, "${"+name+operator) })
}

// guessedOf returns a variable that the other has a value for, and whose default in the objects is only a guess here, or "".
func (v variables) guessedOf(other variables, objects []*manifest.Object) string {
	for _, name := range slices.Sorted(maps.Keys(other.values)) {
		if _, isDefined := v.values[name]; !isDefined && len(v.absent) > 0 &&
			slices.ContainsFunc(objects, func(object *manifest.Object) bool { return hasDefault(object.Text(), name) }) {
			return name
		}
	}
	return ""
}

// substitutionError points to the variable that an error of postBuild names.
func (a *applied) substitutionError(err error) error {
	if name := missingVariable(a.text, err); name != "" {
		return diag.Errorf(a.positionOf("${"+name, a.Start), "the Kustomization %s has no value for the variable %s, so Flux fails", a.by.Name, name).
			WithHint("give it one in postBuild, or write $${%s} if the text is meant to stay", name)
	}
	return diag.Errorf(a.Start, "the postBuild of the Kustomization %s fails: %w", a.by.Name, err)
}

// missingVariable returns the variable of a text that an error of postBuild names, or "". The error may be nil.
func missingVariable(text string, err error) string {
	if err == nil {
		return ""
	}
	for _, name := range kustomize.Variables(text) {
		if strings.Contains(err.Error(), strconv.Quote(name)) {
			return name
		}
	}
	return ""
}
