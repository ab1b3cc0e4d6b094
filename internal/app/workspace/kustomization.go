package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

const sourceIsMissing = " is not in these files"

// kustomization is one reconciliation of a Flux Kustomization.
type kustomization struct {
	*applied
	// dir is what it builds, if that is in the repository. files are those that the build read.
	dir   string
	files []string
	// ref is what its source follows, if that is a GitRepository of this repository.
	ref string
	// inputs are the real paths of the files that its objects come from.
	inputs  []string
	objects []*applied
	// built names all its objects, also those that are not followed. It is nil unless it was built.
	built []manifest.ID
	// err is why Flux would fail, and unchecked why it is not known what Flux would do.
	err       error
	unchecked diag.List
}

func (k *kustomization) spec() *node.Node { return k.Header().Get("spec") }

// sourceKeyOf returns the key of the source that an object's spec.sourceRef names.
func sourceKeyOf(object *manifest.Object) source.Key {
	return keyOf(object.Header().Get("spec", "sourceRef"), object.Namespace)
}

func keyOf(ref *node.Node, namespace string) source.Key {
	return source.Key{Kind: ref.Get("kind").Value(), Namespace: cmp.Or(ref.Get("namespace").Value(), namespace), Name: ref.Get("name").Value()}
}

// reconcile builds a Kustomization, unless its source is another repository. named has the ConfigMaps and Secrets to keep.
func (c *cluster) reconcile(ctx context.Context, object *applied, named map[string]bool) *kustomization {
	k := &kustomization{applied: object}
	for _, value := range object.unknown {
		if occursIn([]unknownValue{value}, k.spec().Get("path").Value()+sourceKeyOf(k.Object).String()+k.spec().Get("components").String()) {
			k.unchecked = append(k.unchecked, value.note(k.positionOf(placeholder(value.name), k.Start)))
		}
	}
	if len(k.unchecked) > 0 {
		return k
	}
	if k.err = k.checkSourceKind(); k.err != nil {
		return k
	}
	built, err := c.buildFromSource(ctx, k, k.spec())
	if err != nil {
		if !errors.Is(err, errOtherRepository) {
			k.unchecked = diag.From(err, k.Start)
			for i := range k.unchecked {
				k.unchecked[i].Severity = diag.Note
			}
		}
		return k
	}
	c.explainFailure(k, built)
	if built.err != nil {
		return k
	}
	variables := c.variablesOf(k)
	k.built = make([]manifest.ID, 0, len(built.Objects))
	for _, each := range built.Objects {
		k.built = append(k.built, each.ID)
		if isFollowed(each.ID, named) {
			k.objects = append(k.objects, c.apply(ctx, k, each, variables))
		}
	}
	return k
}

func (k *kustomization) checkSourceKind() error {
	kinds := []string{sourcev1.GitRepositoryKind, sourcev1.OCIRepositoryKind, sourcev1.BucketKind, sourcev1.ExternalArtifactKind}
	if kind := sourceKeyOf(k.Object).Kind; kind != "" && !slices.Contains(kinds, kind) {
		return diag.Errorf(k.Start, "Flux refuses a sourceRef of the kind %s", kind).
			WithHint("it takes %s; a PatchSet's result is an ExternalArtifact", diag.Join(kinds))
	}
	return nil
}

// buildFromSource builds a spec from a Kustomization's source, and records what it read. The error is why its source cannot be had.
func (c *cluster) buildFromSource(ctx context.Context, k *kustomization, spec *node.Node) (build, error) {
	key := sourceKeyOf(k.Object)
	if producer := c.followed[key]; producer != nil {
		root, err := producer.artifact()
		if err != nil {
			return build{}, err
		}
		k.inputs = inputsOf(producer)
		return c.build(ctx, root, spec), nil
	}
	var built build
	if artifact, isGenerated := c.generatedFor(key, k); isGenerated {
		if artifact.err != nil {
			return build{}, artifact.err
		}
		built = c.build(ctx, artifact.root, spec)
		built.FluxBuild, k.dir = artifact.inRepository(built.FluxBuild), artifact.originOf(kustomize.FluxPath(artifact.root, spec).Name)
	} else {
		root, err := c.openOwn(key, k)
		if err != nil {
			return build{}, err
		}
		built, k.dir = c.build(ctx, root, spec), kustomize.FluxPath(root, spec).Name
	}
	k.files = built.Files
	for _, file := range k.files {
		k.inputs = append(k.inputs, cached(&c.realPaths, file, func() string { return history.RealPath(file) }))
	}
	return built, nil
}

// openOwn returns the root of a source that is this repository, or a directory of --source.
func (c *cluster) openOwn(key source.Key, k *kustomization) (tree.Entry, error) {
	object, err := project.Nearest(c.index().Sources, key, k.file)
	if inCluster := c.find(key, k.applied); inCluster != nil {
		object, err = inCluster.Object, nil
	}
	var ignore string
	if object != nil {
		ignore = object.Header().Get("spec", "ignore").Value()
	}
	switch given, isGiven := c.Dirs.For(key); {
	case isGiven:
		return c.openAsFlux(c.given(given).Identity(), given, ignore)
	case c.isThisRepository(object):
		k.ref = refOf(object)
		dir, label := c.checkout.Root()
		root, err := c.openAsFlux(dir, label, ignore)
		return root.AsCheckedOut(object.Header().Get("spec")), err
	case object != nil || c.hasProducer(key, k.applied):
		return tree.Entry{}, errOtherRepository
	}
	reason := cmp.Or(err, errors.New("its source "+key.String()+sourceIsMissing))
	hint := fmt.Sprintf("if that is this repository, pass --source %s=DIR", key.Name)
	if key.Kind == sourcev1.ExternalArtifactKind {
		var names []string
		for _, found := range c.index().PatchSets {
			names = append(names, found.Name)
		}
		hint = fmt.Sprintf("an artifact has the name of its PatchSet; %s\nif something else makes it, pass --source %s=DIR", diag.Suggest(key.Name, names), key.Name)
	}
	return tree.Entry{}, diag.Errorf(k.Start, "%w", reason).WithHint("%s", hint)
}

// hasProducer reports whether a PatchSet of the cluster, or else of any file, gives an ExternalArtifact.
func (c *cluster) hasProducer(key source.Key, from *applied) bool {
	if key.Kind != sourcev1.ExternalArtifactKind {
		return false
	}
	key.Kind = "PatchSet"
	return c.find(key, from) != nil || slices.ContainsFunc(c.index().PatchSets, func(found project.Found) bool { return found.Name == key.Name })
}

func (g *graph) openAsFlux(dir, label, ignore string) (tree.Entry, error) {
	type opened struct {
		root tree.Entry
		err  error
	}
	result := cached(&g.builds, "open\x00"+dir+"\x00"+label+"\x00"+ignore, func() opened {
		root, err := tree.Open(dir, label)
		if err == nil {
			root, err = root.AsFluxWould(ignore)
		}
		return opened{root, err}
	})
	return result.root, result.err
}

// build is a Kustomization's objects before postBuild.
type build struct {
	kustomize.FluxBuild
	err error
}

// build runs kustomize once for all Kustomizations that differ only in what comes before or after it.
func (g *graph) build(ctx context.Context, root tree.Entry, spec *node.Node) build {
	for _, field := range []string{"postBuild", "sourceRef", "decryption", "dependsOn", "interval", "retryInterval", "timeout", "prune", "wait"} {
		spec = spec.With(field, nil)
	}
	return cached(&g.builds, root.CacheKey()+spec.Fingerprint(), func() (b build) {
		b.FluxBuild, b.err = kustomize.BuildFlux(ctx, root, spec, kustomize.Options{AllowRemoteBases: g.AllowRemoteBases},
			child.Call{Usage: limit.NewUsage(), Pool: g.children})
		return b
	})
}

// explainFailure tells a build that would fail in Flux from one that only fails here.
func (c *cluster) explainFailure(k *kustomization, built build) {
	problems := diag.From(built.err, k.Start)
	// With a kustomization file, only what that names is read, and a missing submodule gives an error.
	var scanned []string
	if len(k.files) == 0 && k.dir != "" || len(k.files) > 0 && k.files[0] != k.dir+"/kustomization.yaml" {
		scanned = []string{k.dir}
	}
	k.unchecked = c.missingSubmodules(scanned, problems)
	switch {
	case built.err == nil || len(k.unchecked) > 0:
	case kustomize.NeedsRemote(built.err):
		k.unchecked = diag.List{diag.Notef(problems[0].Position, "%s", problems[0].Message).WithHint("to fetch them, pass --allow-remote-bases")}
	case built.Encrypted && !k.spec().Get("decryption").Absent() && !errors.Is(built.err, limit.ErrExceeded):
		k.unchecked = diag.List{diag.Notef(k.Start, "Flux decrypts its files first, and they do not build while encrypted: %s", problems[0].Message)}
	case c.isOnOtherBranch(k):
		k.unchecked = diag.List{diag.Notef(k.Start, "it reads %s of this repository, and its path is not in the working tree", k.ref).
			WithHint("check that out elsewhere, and pass --source %s=DIR", sourceKeyOf(k.Object).Name)}
	case c.followed[sourceKeyOf(k.Object)] != nil:
		k.err = k.cannotBuild(problems)
	default:
		k.err = problems
	}
}
