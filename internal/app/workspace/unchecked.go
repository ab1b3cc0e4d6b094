package workspace

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	substitution "github.com/patchset-dev/patchset/internal/engine/variables"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// unknownValue is a variable or parameter whose value only the cluster has. Its placeholder stays in its place.
type unknownValue struct {
	name string
	// reason completes "the value of NAME".
	reason string
}

func placeholder(name string) string { return "${" + name + "}" }

func (u unknownValue) note(at diag.Position) diag.Diagnostic {
	return diag.Notef(at, "the value of %s %s", u.name, u.reason).WithHint("to check with a value, pass --set %s=VALUE", u.name)
}

func occursIn(unknown []unknownValue, text string) bool {
	return slices.ContainsFunc(unknown, func(u unknownValue) bool { return strings.Contains(text, placeholder(u.name)) })
}

// isAbout reports whether an error names a placeholder, or is the JSON decoder's about text in a field of another type.
func isAbout(unknown []unknownValue, problem diag.Diagnostic) bool {
	return occursIn(unknown, problem.Error()) || len(unknown) > 0 && strings.Contains(problem.Message, "cannot unmarshal string into")
}

// excuse adds what could not be checked to a result. It drops a result that this may have spoilt.
func (g *graph) excuse(p *patchSet, result *pipeline.Result) outcome {
	problems := result.Diagnostics.Only(diag.Error)
	var unchecked diag.List
	if p.Project != nil {
		unchecked = g.missingSubmodules(g.localPaths(p.Project, p.Definition.Spec.Locations()), problems)
	}
	for _, key := range p.sourceKeys() {
		if err := p.generated[key].err; errors.Is(err, errNotFollowed) {
			unchecked = append(unchecked, diag.Notef(p.At, "%s: %s", key, err).WithHint("to check it, pass --source %s=DIR", key.Name))
		}
	}
	for _, value := range p.unknownNearby {
		isCause := func(problem diag.Diagnostic) bool {
			return errors.Is(problem, project.UnfilledURLError{Variable: value.name})
		}
		if slices.ContainsFunc(problems, isCause) && !occursIn(p.unknown, placeholder(value.name)) {
			unchecked = append(unchecked, value.note(p.At))
			break
		}
	}
	isSpoilt := len(unchecked) > 0 || slices.ContainsFunc(problems, func(problem diag.Diagnostic) bool { return p.mayComeFromUnknown(problem, result) })
	for _, value := range p.unknown {
		unchecked = append(unchecked, value.note(p.applied.positionOf(placeholder(value.name), p.At)))
	}
	for _, key := range slices.SortedFunc(maps.Keys(p.producers), func(a, b source.Key) int { return strings.Compare(a.String(), b.String()) }) {
		if p.inCycle {
			break
		}
		if producer := p.producers[key].render(); len(producer.unchecked) > 0 {
			unchecked = append(unchecked, diag.Notef(p.At, "its source, the PatchSet %s, is only partly checked", key.Name))
			isSpoilt = isSpoilt || producer.Result == nil
		}
	}
	if isSpoilt {
		return outcome{unchecked: unchecked}
	}
	return outcome{Result: result, unchecked: unchecked}
}

// mayComeFromUnknown reports whether an error may be gone once the placeholders have their values.
func (p *patchSet) mayComeFromUnknown(problem diag.Diagnostic, result *pipeline.Result) bool {
	if isAbout(p.unknown, problem) {
		return true
	}
	if p.applied == nil {
		return false
	}
	hasUnknown := func(value *node.Node) bool {
		return value != nil && value.Any(func(n *node.Node) bool { return occursIn(p.unknown, n.Text) })
	}
	spec := p.applied.Header().Get("spec")
	if result.Incomplete && (hasUnknown(spec.Get("helm")) || hasUnknown(spec.Get("resources"))) {
		return true // a chart's errors do not say which value caused them
	}
	if problem.File != p.applied.builtName() {
		return false
	}
	if lines := strings.Split(p.applied.text, "\n"); problem.Line > 0 && problem.Line <= len(lines) && occursIn(p.unknown, lines[problem.Line-1]) {
		return true
	}
	// An error about a whole patch or library use may come from any of its fields.
	path := pathTo(p.applied.Header(), problem.Line)
	return len(path) == 3 && hasUnknown(path[2].value)
}

// notesOnValues names the values without which the releases of a PatchSet were templated.
func (g *graph) notesOnValues(p *patchSet) (notes diag.List) {
	var unreadable, texts []string
	for _, templated := range p.render().TemplatedReleases() {
		if !substitution.OptsOut(templated.Object) {
			texts = append(texts, templated.Text())
		}
		for _, id := range templated.UnreadableValues() {
			unreadable = append(unreadable, id.String())
		}
	}
	if unreadable != nil {
		names := diag.Join(slices.Compact(slices.Sorted(slices.Values(unreadable))))
		notes = append(notes, diag.Notef(p.At, "its releases were templated without the values that only the cluster can read, in %s", names))
	}
	if p.applied == nil || texts == nil {
		return notes
	}
	for _, each := range p.consumptions() {
		_, unknown := g.clusterOf(p).variablesOf(each.by).valuesFor(strings.Join(texts, "\n"))
		for _, value := range unknown {
			notes = append(notes, value.note(each.by.Start))
		}
	}
	return notes
}

// notesOnAPIs returns as notes the errors about APIs that a chart asked for. The controller and the plugin will have
// their cluster's answer.
func notesOnAPIs(problems diag.List) diag.List {
	var notes diag.List
	for _, problem := range problems.Only(diag.Error) {
		if strings.Contains(problem.Hint, "helm.apiVersions") {
			notes = append(notes, diag.Notef(problem.Position, "%s", problem.Message).WithHint("say what the cluster serves with --api-versions, or in helm.apiVersions"))
		}
	}
	return notes
}

// localPaths returns where in the working tree those of a PatchSet's locations are that need no fetching.
func (w *Workspace) localPaths(patchSet *project.Project, locations []v1alpha1.Location) []string {
	var paths []string
	for _, location := range locations {
		key := source.KeyOf(patchSet.Definition.PatchSet, location)
		if !location.HasSource() {
			paths = append(paths, patchSet.File.Parent().Child(location.Path).Name)
		} else if dir, isGiven := w.Dirs.For(key); isGiven {
			paths = append(paths, filepath.Join(dir, location.Path))
		} else if object, _ := patchSet.Source(key); w.isThisRepository(object) { // the render reports an ambiguous source
			paths = append(paths, filepath.Join(w.checkout.Top, location.Path))
		}
	}
	return paths
}

// missingSubmodules returns a note for each one that overlaps one of the paths, or that an error names.
func (w *Workspace) missingSubmodules(paths []string, problems diag.List) diag.List {
	var notes diag.List
	for _, name := range w.checkout.MissingSubmodules {
		dir := filepath.Join(w.checkout.Top, name)
		overlaps := slices.ContainsFunc(paths, func(path string) bool { return isBeneath(path, dir) || isBeneath(dir, path) })
		isNamed := slices.ContainsFunc(problems.Only(diag.Error), func(problem diag.Diagnostic) bool {
			return strings.Contains(problem.Message, name+"/") || strings.Contains(problem.Message, "/"+name+"'")
		})
		if overlaps || isNamed {
			notes = append(notes, diag.Notef(diag.Position{}, "the submodule %s, or one of its commits, is missing", name).
				WithHint("get it with: git submodule update --init --recursive --no-recommend-shallow"))
		}
	}
	return notes
}
