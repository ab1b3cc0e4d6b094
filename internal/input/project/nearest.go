package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// Among returns the project with further sources, which are asked for only if its own file lacks one.
func (p *Project) Among(others func() []*manifest.Object) *Project {
	surrounded := *p
	surrounded.others = others
	return &surrounded
}

// Source returns the source that has a key, or nil.
func (p *Project) Source(key source.Key) (*manifest.Object, error) {
	if object := First(p.sources, key); object != nil || p.others == nil {
		return object, nil
	}
	return Nearest(p.others(), key, p.File.Name)
}

// First returns the first object that has a key, or nil.
func First(objects []*manifest.Object, key source.Key) *manifest.Object {
	if i := slices.IndexFunc(objects, func(object *manifest.Object) bool { return hasKey(object, key) }); i >= 0 {
		return objects[i]
	}
	return nil
}

// Nearest returns the object that has a key, or nil. Where several do, as in a directory for each cluster, it is the one
// that shares the most directories with a file.
func Nearest(objects []*manifest.Object, key source.Key, file string) (*manifest.Object, error) {
	var best, rival *manifest.Object
	closeness := -1
	for _, object := range objects {
		if !hasKey(object, key) {
			continue
		}
		switch shared := sharedDirectories(file, object.Start.File); {
		case shared > closeness:
			best, rival, closeness = object, nil, shared
		case shared == closeness && !node.Equal(contentOf(object), contentOf(best)):
			rival = object
		}
	}
	if rival != nil {
		return nil, fmt.Errorf("the source %s is both at %s and, differently, at %s; put the one that is meant nearer to %s", key, best.Start, rival.Start, file)
	}
	return best, nil
}

func contentOf(object *manifest.Object) *node.Node {
	return object.Header().With("metadata", nil).With("apiVersion", nil)
}

func sharedDirectories(a, b string) (count int) {
	const separator = string(filepath.Separator)
	left, right := strings.Split(history.RealPath(a), separator), strings.Split(history.RealPath(b), separator)
	for count < min(len(left), len(right))-1 && left[count] == right[count] {
		count++
	}
	return count
}
