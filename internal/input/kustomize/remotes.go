package kustomize

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// remoteGuard refuses whatever would make kustomize open a connection. Kustomize has no switch for
// that: any field that names a file also takes a URL, in a kustomization or in a plugin's settings.
type remoteGuard struct {
	// plugins holds the paths that kustomize will read plugin settings from, and data those of
	// generators' files, which are not YAML to it.
	plugins, data map[string]bool
	allowed       bool
}

// remoteReference matches all that kustomize takes for a URL or a Git repository.
var remoteReference = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+.-]*://|https?:|github\.com[/:]|[a-z][a-z0-9-]*@.*[:/])`)

func (g *remoteGuard) isData(e tree.Entry) bool {
	return g.data[e.Identity()] && !g.plugins[e.Identity()]
}

func (g *remoteGuard) inspect(e tree.Entry, text string, isKustomization bool, total *limit.Usage) error {
	holdsPlugins := g.plugins[e.Identity()]
	if !isKustomization && !holdsPlugins && !strings.Contains(text, "*") {
		return nil // without an alias, parsing cannot expand it
	}
	// Only aliases count toward the render's total here. Values are counted later, in kustomize's output.
	usage := limit.NewUsage()
	trees, problems := manifest.InlineTrees(text, diag.Position{File: e.Name, Line: 1}, usage)
	if err := total.Aliases.Spend(usage.Cost().Aliases); err != nil && !problems.Failed() {
		return e.Failure(err)
	}
	if errors.Is(problems, limit.ErrExceeded) || problems.Failed() && (isKustomization || holdsPlugins) {
		return problems.Only(diag.Error)
	}
	if !isKustomization && !holdsPlugins {
		return nil
	}
	if g.plugins == nil {
		g.plugins, g.data = map[string]bool{}, map[string]bool{}
	}
	scan := referenceScan{remoteGuard: g, file: e, usage: usage}
	for _, document := range trees {
		if isKustomization && g.plugins[e.Parent().Identity()] {
			scan.pluginDirectory(document.Root)
		}
		scan.value(document.Root, "")
	}
	return scan.problems.Err()
}

// referenceScan looks through one kustomization, or one file of plugin settings.
type referenceScan struct {
	*remoteGuard
	file     tree.Entry
	usage    *limit.Usage
	problems diag.List
}

func (s *referenceScan) refuse(value *node.Node, what string) {
	if !s.allowed {
		s.problems = append(s.problems, diag.Errorf(diag.Position{File: s.file.Name, Line: value.Line()}, "%s", what).WithHint(remoteHint))
	}
}

const remoteHint = "copy what it needs into the source, or pass --allow-remote-bases on the command line"

// NeedsRemote reports whether a build failed because remote resources are not fetched.
func NeedsRemote(err error) bool {
	return slices.ContainsFunc(diag.From(err, diag.Position{}), func(problem diag.Diagnostic) bool { return problem.Hint == remoteHint })
}

func (s *referenceScan) identity(reference string) string {
	if filepath.IsAbs(reference) {
		return tree.Local(reference).Identity()
	}
	return s.file.Parent().Child(filepath.FromSlash(reference)).Identity()
}

// value scans the value of a key. Kustomize reads keys in any letter case.
func (s *referenceScan) value(value *node.Node, key string) {
	for _, field := range value.Fields {
		if name := strings.ToLower(field.Name); !isFreeText(name) {
			s.value(field.Value, name)
		}
	}
	for _, item := range value.Items {
		s.value(item, key)
	}
	if !value.Is(node.String) {
		return
	}
	reference := value.Text
	switch key {
	case "files":
		reference = reference[strings.Index(reference, "=")+1:]
		s.data[s.identity(reference)] = true
	case "envs", "env":
		s.data[s.identity(reference)] = true
	case "generators", "transformers", "validators":
		s.plugins[s.identity(reference)] = true
		s.inlinePlugins(value)
	case "patch", "patches", "patchesstrategicmerge", "jsonop":
		s.inline(value)
	case "resources", "bases", "components", "crds", "configurations", "path", "paths", "targetfilepath":
	default:
		return
	}
	if remoteReference.MatchString(value.Text) || remoteReference.MatchString(reference) {
		s.refuse(value, "the kustomization names a remote resource under "+key+", and those are not fetched")
	}
}

// isFreeText reports whether a key holds the user's own keys and values, among which "path" means nothing.
func isFreeText(key string) bool {
	return slices.Contains([]string{"metadata", "annotations", "commonannotations", "commonlabels", "labels", "pairs"}, key)
}

// inline parses text that kustomize will parse too, so that the limits apply to it.
func (s *referenceScan) inline(value *node.Node) []node.Parsed {
	trees, problems := manifest.InlineTrees(value.Text, diag.Position{File: s.file.Name, Line: value.TextLine()}, s.usage)
	if errors.Is(problems, limit.ErrExceeded) {
		s.problems = append(s.problems, problems...)
	}
	return trees
}

func (s *referenceScan) inlinePlugins(value *node.Node) {
	for _, document := range s.inline(value) {
		if !document.Root.IsScalar() {
			s.value(document.Root, "")
		}
	}
}

// pluginDirectory checks a kustomization whose output is plugin settings. It must not patch them, because
// a patch could assemble a URL that appears in no file.
func (s *referenceScan) pluginDirectory(kustomization *node.Node) {
	for _, field := range kustomization.Entries() {
		switch strings.ToLower(field.Name) {
		case "resources", "bases":
			for _, reference := range field.Value.Strings() {
				s.plugins[s.identity(reference)] = true
			}
		case "apiversion", "kind", "metadata", "nameprefix", "namesuffix", "namespace":
		default:
			s.refuse(field.Key, "a kustomization of plugin settings has "+field.Name+", so they cannot be checked for remote resources")
		}
	}
}
