package project

import (
	"bytes"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

const (
	argoCDGroup    = "argoproj.io"
	generatorGroup = "source.extensions.fluxcd.io"
)

// Found is a PatchSet document, or a file that may hold one and cannot be read.
type Found struct {
	// Project is nil if there is an error.
	*Project
	Entry           tree.Entry
	At              diag.Position
	Name, Namespace string
	Err             error
	// MayBeLibrary is true if it has only what a library may have. IsFunction is true if kustomize runs it as a function.
	MayBeLibrary, IsFunction bool
}

// Index is what a search of directories found, as it is written in the files.
type Index struct {
	PatchSets []Found
	// Applications has Argo CD's ApplicationSets too. The others are Flux's.
	Sources, Kustomizations, ArtifactGenerators, Applications []*manifest.Object
	// Syncs are the Kustomizations that the Flux Operator makes, and that are in no file.
	Syncs []*manifest.Object

	files []tree.Entry
	// patches has the identity of each file that a kustomization uses as a patch.
	patches map[string]bool
}

// Find searches the YAML and JSON files beneath local paths, in order.
func Find(roots []tree.Entry) *Index {
	index := &Index{patches: map[string]bool{}}
	seen := map[string]bool{}
	for _, root := range roots {
		units, err := root.Manifests()
		if err != nil {
			index.PatchSets = append(index.PatchSets, Found{Entry: root, At: diag.Position{File: root.Name}, Err: err})
		}
		for _, unit := range units {
			if entry := root.At(unit); !seen[entry.Identity()] {
				index.files, seen[entry.Identity()] = append(index.files, entry), true
			}
		}
	}
	files := parallel.Map(index.files, scan)
	for _, file := range files {
		for _, patch := range file.patches {
			index.patches[patch] = true
		}
	}
	for i, file := range files {
		if !index.patches[index.files[i].Identity()] { // a patch holds parts of objects
			index.add(file)
		}
	}
	return index
}

func (x *Index) add(file scanned) {
	x.PatchSets = append(x.PatchSets, file.found...)
	for _, object := range file.objects {
		switch {
		case object.Group == sourcev1.GroupVersion.Group:
			x.Sources = append(x.Sources, object)
		case IsKustomization(object.ID):
			x.Kustomizations = append(x.Kustomizations, object)
		case IsArtifactGenerator(object.ID):
			x.ArtifactGenerators = append(x.ArtifactGenerators, object)
		case object.Group == argoCDGroup && (object.Kind == "Application" || object.Kind == "ApplicationSet"):
			x.Applications = append(x.Applications, object)
		default:
			x.addFluxInstance(object)
		}
	}
}

// IsKustomization reports whether an object is a Flux Kustomization.
func IsKustomization(id manifest.ID) bool {
	return id.Group == kustomizev1.GroupVersion.Group && id.Kind == kustomizev1.KustomizationKind
}

// IsArtifactGenerator reports whether an object is one of source-watcher's.
func IsArtifactGenerator(id manifest.ID) bool {
	return id.Group == generatorGroup && id.Kind == "ArtifactGenerator"
}

// Named searches the files again, for the objects of the core group that have a name.
func (x *Index) Named(name string) []*manifest.Object {
	return slices.Concat(parallel.Map(x.files, func(entry tree.Entry) []*manifest.Object {
		if x.patches[entry.Identity()] || !mentions(entry, name) {
			return nil
		}
		return slices.DeleteFunc(objectsOf(Documents(entry)), func(object *manifest.Object) bool { return object.Group != "" || object.Name != name })
	})...)
}

// Documents returns the documents of a file, as far as it can be read.
func Documents(entry tree.Entry) []node.Parsed {
	usage := limit.NewUsage()
	file, _ := entry.Read(usage)
	trees, _ := manifest.Trees(file, usage)
	return flattened(trees)
}

func objectsOf(documents []node.Parsed) []*manifest.Object {
	var objects []*manifest.Object
	for _, document := range documents {
		objects = append(objects, manifest.FromTree(document).Objects...)
	}
	return objects
}

type scanned struct {
	found   []Found
	objects []*manifest.Object
	patches []string
}

func scan(entry tree.Entry) (s scanned) {
	if tree.IsKustomizationName(path.Base(entry.Name)) {
		s.patches = patchFiles(entry)
	}
	isDefaultFile := path.Base(entry.Name) == DefaultFile
	if !isDefaultFile && !mentions(entry, v1alpha1.Group+"/v", sourcev1.GroupVersion.Group+"/", kustomizev1.GroupVersion.Group+"/v", generatorGroup+"/v", argoCDGroup+"/v",
		fluxOperatorGroup+"/v", fluxInstanceChart, "sync:") {
		return s
	}
	usage := limit.NewUsage()
	file, err := entry.Read(usage)
	text, _ := file.Decoded() // then it names nothing
	trees, problems := manifest.Trees(file, usage)
	if problems = append(problems, diag.From(err, diag.Position{})...); err != nil || problems.Failed() && mustParse(entry, text) {
		s.found = []Found{{Entry: entry, At: diag.Position{File: entry.Name}, Err: problems}}
		return s
	}
	documents := flattened(trees)
	s.objects = append(objectsOf(documents), releasesOfValues(documents)...)
	sources := slices.DeleteFunc(slices.Clone(s.objects), func(object *manifest.Object) bool { return object.Group != sourcev1.GroupVersion.Group })
	for _, document := range documents {
		if object := manifest.Describe(document.Root); object.Group == v1alpha1.Group || isDefaultFile && object.Kind == v1alpha1.Kind {
			s.found = append(s.found, NewFound(entry, document, sources, problems))
		}
	}
	return s
}

// mustParse is true for a file with a PatchSet, or with an Application that names the plugin and is no chart's template.
func mustParse(entry tree.Entry, text string) bool {
	isApplication := strings.Contains(text, argoCDGroup+"/v") && namesThePlugin.MatchString(text)
	return strings.Contains(text, v1alpha1.Group+"/v") || isApplication && !strings.Contains("/"+entry.Name, "/templates/")
}

var namesThePlugin = regexp.MustCompile(`\bname"?: *["']?` + PluginName + `["']?\s*[,}\n#]`)

func patchFiles(kustomization tree.Entry) []string {
	var files []string
	for _, document := range Documents(kustomization) {
		names := document.Root.Get("patchesStrategicMerge").Strings()
		for _, patch := range slices.Concat(document.Root.Get("patches").Elements(), document.Root.Get("patchesJson6902").Elements()) {
			names = append(names, patch.Get("path").Value())
		}
		for _, name := range names {
			files = append(files, kustomization.Parent().Child(name).Identity())
		}
	}
	return files
}

// mentions reports whether a local file may have one of the words, without holding it in memory. That is also true of
// a file that cannot be read, and of one in UTF-16.
func mentions(entry tree.Entry, words ...string) bool {
	const chunk, overlap = 32 << 10, 256
	file, err := os.Open(entry.Identity())
	if err != nil {
		return true
	}
	defer file.Close()
	buffer := make([]byte, overlap+chunk)
	for kept := 0; ; kept = copy(buffer, buffer[len(buffer)-overlap:]) {
		count, err := io.ReadFull(file, buffer[kept:])
		text := buffer[:kept+count]
		isUTF16 := kept == 0 && (bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff}))
		if isUTF16 || slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
			return true
		}
		if err != nil {
			return false
		}
	}
}

// NewFound reads a document of the PatchSet's API group. The sources are the first in which its references are looked up.
func NewFound(entry tree.Entry, document node.Parsed, sources []*manifest.Object, warnings diag.List) Found {
	object := manifest.Describe(document.Root)
	found := Found{Entry: entry, At: document.Start, Name: object.Name, Namespace: object.Namespace}
	if !definition.IsPatchSet(document.Root) {
		found.Err = diag.Errorf(document.Start, "a PatchSet has apiVersion %s and kind %s, and this is %s of %s",
			v1alpha1.APIVersion, v1alpha1.Kind, object.Kind, document.Root.Get("apiVersion").Value())
		return found
	}
	found.MayBeLibrary = plan.MayBeLibrary(document.Root.Get("spec"))
	found.IsFunction = object.Annotations.Get("config.kubernetes.io/function") != nil
	decoded, err := definition.Decode(document)
	found.Err = err
	if err == nil {
		found.Project = &Project{Definition: decoded, File: entry, Warnings: warnings, sources: sources}
	}
	return found
}
