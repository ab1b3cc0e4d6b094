package migrate

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// addDirectory adds plain manifests, and ignores the files that Argo CD does not read.
func (a *application) addDirectory(ctx context.Context, settings *node.Node, dir string) error {
	names, err := selectedFiles(settings, dir)
	if err != nil {
		return err
	}
	ignore := ignoreRules(settings)
	for _, name := range names {
		if path.Ext(name) == ".jsonnet" {
			return fmt.Errorf("it has the Jsonnet file %s, which a PatchSet cannot run", name)
		}
		file, err := tree.Local(filepath.Join(dir, name)).Read(limit.NewUsage())
		if err != nil {
			return err
		}
		if !holdsObjects(file) {
			ignore = append(ignore, "/"+name)
			continue
		}
		objects, err := a.drafter.objectsIn(ctx, file)
		if err != nil {
			return err
		}
		a.original.Objects = append(a.original.Objects, objects...)
	}
	location := a.location(dir)
	if len(ignore) > 0 {
		location = location.With("ignore", node.NewString(strings.Join(ignore, "\n")+"\n"))
	}
	a.inputs, a.original.Tool = append(a.inputs, location), cmp.Or(a.original.Tool, "Argo CD")
	return nil
}

// holdsObjects is false for the files that Argo CD passes over, such as a chart's values.
func holdsObjects(file manifest.File) bool {
	text, _ := file.Decoded() // then it has none
	has := func(key string) bool { return regexp.MustCompile(`(?m)^[^#]*\b` + key + `"?\s*:`).MatchString(text) }
	return has("apiVersion") && has("kind") && has("metadata") && !strings.Contains(text, "+argocd:skip-file-rendering")
}

// selectedFiles lists a directory as Argo CD does. In its patterns, a * also matches a slash.
func selectedFiles(settings *node.Node, dir string) (names []string, err error) {
	include, err := glob.Compile(cmp.Or(settings.Get("include").Value(), "*"))
	if err != nil {
		return nil, fmt.Errorf("directory.include: %w", err)
	}
	exclude, err := glob.Compile(settings.Get("exclude").Value())
	if err != nil {
		return nil, fmt.Errorf("directory.exclude: %w", err)
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !settings.Get("recurse").IsTrue():
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name)) && include.Match(name) && !exclude.Match(name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// ignoreRules translates the settings into .sourceignore syntax, so that they hold for files that are added later too.
func ignoreRules(settings *node.Node) (rules []string) {
	if include := settings.Get("include").Value(); include != "" {
		rules = []string{"*.yaml", "*.yml", "*.json"}
		for _, pattern := range ignorePatterns(include) {
			rules = append(rules, "!"+pattern)
		}
	}
	if exclude := settings.Get("exclude").Value(); exclude != "" {
		rules = append(rules, ignorePatterns(exclude)...)
	}
	if !settings.Get("recurse").IsTrue() {
		rules = append(rules, "/*/")
	}
	return rules
}

var alternatives = regexp.MustCompile(`^(.*)\{([^{}]*)\}(.*)$`)

// ignorePatterns translates one of Argo CD's patterns. It expands {a,b}, which .sourceignore lacks.
func ignorePatterns(pattern string) (patterns []string) {
	if parts := alternatives.FindStringSubmatch(pattern); parts != nil {
		for choice := range strings.SplitSeq(parts[2], ",") {
			patterns = append(patterns, ignorePatterns(parts[1]+choice+parts[3])...)
		}
		return patterns
	}
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "**", "*"), "/*", "/**/*")
	if !strings.HasPrefix(pattern, "*") {
		return []string{"/" + pattern}
	}
	if strings.Contains(pattern, "/") {
		return []string{"**/" + pattern}
	}
	return []string{pattern}
}
