package workspace

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	substitution "github.com/patchset-dev/patchset/internal/engine/variables"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// applied is an object as a Kustomization applies it. Its Start is where a person wrote it, and the lines of its tree are
// those of its text.
type applied struct {
	*manifest.Object
	text, file string
	// by is nil for an object that is taken as it is written.
	by      *kustomization
	unknown []unknownValue
	// err is set if postBuild fails on it.
	err error
	// base is the document that it was built from, if that can be found. patches returns those that may have changed it.
	base    node.Parsed
	patches func() []node.Parsed
}

func (g *graph) written(object *manifest.Object) *applied {
	return &applied{
		Object: object, file: object.Start.File, base: node.Parsed{Root: object.Header(), Start: object.Start},
		patches: func() []node.Parsed { return nil },
	}
}

// apply runs postBuild on a built object.
func (c *cluster) apply(ctx context.Context, k *kustomization, built kustomize.BuiltObject, v variables) *applied {
	a := &applied{text: built.YAML, file: k.file, by: k, base: node.Parsed{Start: k.Start}}
	if k.dir != "" && built.File != "" {
		a.file, a.base = built.File, baseOf(built.ID, c.documentsOf(built.File), built.File)
	}
	a.patches = sync.OnceValue(func() []node.Parsed { return c.patchesFor(a, built.ID) })
	err := a.parse()
	if err == nil && !built.IsSecret() && !substitution.OptsOut(a.Object) {
		if a.text, a.unknown, err = v.fill(ctx, a.text); err != nil {
			err = a.substitutionError(err)
		} else if a.text != built.YAML {
			err = a.parse()
		}
	}
	a.err = err
	if a.Object == nil {
		a.Object = manifest.Describe(node.NewMap())
		a.ID, a.Start = built.ID, a.base.Start
	}
	return a
}

func (a *applied) parse() error {
	parsed, err := node.Parse(a.text, diag.Position{File: a.builtName(), Line: 1}, limit.NewUsage())
	if err != nil {
		return err
	}
	a.Object, err = manifest.NewObject(parsed.Root, a.base.Start)
	return err
}

// builtName is the file name of positions in its text. They are translated before a person sees them.
func (a *applied) builtName() string { return a.file + " (as Flux builds it)" }

// remote names the kubeConfig through which it is applied, and is empty in the cluster of the starts.
func (a *applied) remote() string {
	if a.by == nil {
		return ""
	}
	return a.by.destination()
}

// destination names the kubeConfig through which a Kustomization applies its objects.
func (k *kustomization) destination() string {
	config := k.spec().Get("kubeConfig")
	if name := cmp.Or(config.Get("secretRef", "name").Value(), config.Get("configMapRef", "name").Value()); name != "" {
		return path.Join(k.Namespace, name)
	}
	return k.remote()
}

func (a *applied) isSameObject(other *applied) bool {
	sameNamespace := a.Namespace == other.Namespace || a.Namespace == "" || other.Namespace == ""
	return a.Kind == other.Kind && a.Name == other.Name && sameNamespace && a.remote() == other.remote()
}

func (a *applied) equals(other *applied) bool {
	return a.text == other.text && a.remote() == other.remote() && slices.Equal(a.unknown, other.unknown) && (a.err == nil) == (other.err == nil)
}

// isBehind reports whether a Kustomization of a name is on the way to it.
func (a *applied) isBehind(namespace, name string) bool {
	return a.by != nil && (a.by.Namespace == namespace && a.by.Name == name || a.by.isBehind(namespace, name))
}

// positionOf returns where a piece of its text is written, or else the fallback. It may be called on nil.
func (a *applied) positionOf(piece string, fallback diag.Position) diag.Position {
	if a == nil {
		return fallback
	}
	before, _, found := strings.Cut(a.text, piece)
	if !found {
		return fallback
	}
	return a.locate(diag.Position{File: a.builtName(), Line: 1 + strings.Count(before, "\n")})
}

func newSkipped(object *manifest.Object, cluster string, err error) skipped {
	return skipped{Checked: report.Checked{
		Kind: object.Kind, Name: object.Name, Namespace: object.Namespace, Position: object.Start, Cluster: cluster,
		OK: err == nil, Diagnostics: append(diag.List{}, diag.From(err, object.Start)...),
	}}
}
