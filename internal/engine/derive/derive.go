// Package derive writes the patches that turn a PatchSet's output into other objects. It proposes patches as a person
// would write them, and keeps those that the renderer confirms.
package derive

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Request has the wanted objects, and the renderer that tries the proposals.
type Request struct {
	// Render renders a PatchSet with the given spec.
	Render func(spec *node.Node) *render.Result
	Wanted []*manifest.Object
	// WithSecrets allows a Secret's values in the spec.
	WithSecrets bool
}

// ErrSecret is in the chain of the error for a spec that would hold a Secret's values.
var ErrSecret = errors.New("a Secret's values would be written into the PatchSet")

// Complete returns the spec with the patches and settings added that give the wanted objects.
func (r Request) Complete(base *node.Node) (*node.Node, error) {
	start, err := r.state(base)
	if err != nil {
		return nil, err
	}
	best, err := r.withPatches(start)
	for _, propose := range []func(*state) []*node.Node{proposeNamespace, proposeImages, proposeContainerPatch} {
		for _, proposal := range propose(start) {
			next, nextErr := r.state(proposal)
			if nextErr != nil || len(next.result.Diagnostics) > len(start.result.Diagnostics) {
				continue
			}
			if spec, nextErr := r.withPatches(next); nextErr == nil && (err != nil || cost(spec) <= cost(best)) {
				start, best, err = next, spec, nil
				break
			}
		}
	}
	return best, err
}

// cost is the length of a spec. It leaves out images, containerPatches and namespace, so that they are preferred to
// patches.
func cost(spec *node.Node) int {
	return len(spec.With("images", nil).With("containerPatches", nil).With("namespace", nil).YAML())
}

// state is a spec, and its output paired with the wanted objects.
type state struct {
	spec   *node.Node
	result *render.Result
	// pairs has each object of the output. added has the wanted objects that match none of them.
	pairs []pair
	added []workload.Site
	// addedObjects are the objects of added.
	addedObjects []*manifest.Object
}

type pair struct {
	*render.History
	have workload.Site
	// wanted is nil if the object must be deleted.
	wanted *manifest.Object
	want   workload.Site
}

// renderLeniently falls back on validation: Warn if only validation fails, since the wanted objects need not be valid.
func (r Request) renderLeniently(spec *node.Node) (*node.Node, *render.Result) {
	result := r.Render(spec)
	if result.Diagnostics.Failed() && spec.Get("validation") == nil {
		lenient := spec.With("validation", node.NewString(string(v1alpha1.PolicyWarn)))
		if other := r.Render(lenient); !other.Diagnostics.Failed() {
			return lenient, other
		}
	}
	return spec, result
}

func (r Request) state(spec *node.Node) (*state, error) {
	s := &state{}
	s.spec, s.result = r.renderLeniently(spec)
	if s.result.Diagnostics.Failed() {
		return nil, s.result.Diagnostics.Only(diag.Error)
	}
	var problems []error
	open := func(object *manifest.Object) workload.Site {
		site, err := s.result.Open(object)
		problems = append(problems, err)
		return site.WithoutLayouts()
	}
	for _, history := range s.result.Objects {
		if history.Final != nil {
			s.pairs = append(s.pairs, pair{History: history, have: open(history.Final)})
		}
	}
	for i, from := range manifest.Pair(s.result.Output, r.Wanted) {
		// A name that gained a prefix or suffix is the same object, renamed.
		if wanted := r.Wanted[i]; from >= 0 && strings.Contains(wanted.Name, s.result.Output[from].Name) {
			s.pairs[from].wanted, s.pairs[from].want = wanted, open(wanted)
		} else {
			s.added, s.addedObjects = append(s.added, open(wanted)), append(s.addedObjects, wanted)
		}
	}
	return s, errors.Join(problems...)
}

// withPatches adds a patch for each object that differs, and renders that. JSON patches alone are the last resort.
func (r Request) withPatches(s *state) (spec *node.Node, err error) {
	if !r.WithSecrets {
		if err := s.checkSecrets(); err != nil {
			return nil, err
		}
	}
	for _, onlyJSON := range []bool{false, true} {
		proposed, result := r.renderLeniently(s.withAdded().Appending("patches", s.patches(onlyJSON)...))
		if err = cmp.Or(result.Diagnostics.Only(diag.Error).Err(), r.compare(result)); err != nil {
			continue
		}
		if len(result.Diagnostics) <= len(s.result.Diagnostics) || proposed.Get("validation") != nil {
			return proposed, nil
		}
		spec = cmp.Or(spec, proposed)
	}
	if spec != nil {
		return spec, nil
	}
	return nil, err
}

func (r Request) compare(result *render.Result) error {
	if len(result.Output) != len(r.Wanted) {
		return fmt.Errorf("the patches give %s, and not %d", diag.Count(len(result.Output), "object"), len(r.Wanted))
	}
	for i, from := range manifest.Pair(result.Output, r.Wanted) {
		var have *node.Node
		if from >= 0 {
			have, _ = result.Output[from].Root(limit.NewUsage()) // then it differs
		}
		if want, err := r.Wanted[i].Root(limit.NewUsage()); err != nil || !node.Equal(have, want) {
			return fmt.Errorf("no patch was found that gives %s", r.Wanted[i])
		}
	}
	return nil
}

func (s *state) checkSecrets() error {
	var names []string
	check := func(object *manifest.Object, have, want *node.Node) {
		for _, c := range change.Between(nil, have, want) {
			if !node.Equal(c.Before, c.After) && !node.Equal(c.After, change.Mask(object.ID, c.Path, c.After)) {
				names = append(names, object.String())
				return
			}
		}
	}
	for _, p := range s.pairs {
		if p.wanted != nil && p.wanted.IsSecret() {
			check(p.wanted, p.have.Value, p.want.Value)
		}
	}
	for i, object := range s.addedObjects {
		check(object, nil, s.added[i].Value)
	}
	if names != nil {
		return SecretError(names)
	}
	return nil
}

// SecretError returns the error for Secrets whose values would be written.
func SecretError(names []string) error {
	return diag.Errorf(diag.Position{}, "%w: %s", ErrSecret, diag.Join(names)).WithHint("keep Secrets elsewhere, or allow that with --with-secrets")
}

func (s *state) withAdded() *node.Node {
	if len(s.added) == 0 {
		return s.spec
	}
	documents := make([]string, len(s.added))
	for i, site := range s.added {
		documents[i] = site.Value.Normalized(false).YAML()
	}
	return s.spec.Appending("resources", node.StringMap(map[string]string{"objects": strings.Join(documents, "---\n")}))
}
