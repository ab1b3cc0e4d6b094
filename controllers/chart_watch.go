package controllers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// chartWatch has the sources of a PatchSet's charts. Its spec does not name them, so they are known only from a render.
// Event handlers read it while a reconciliation writes it.
type chartWatch struct {
	lock sync.Mutex
	keys map[source.Key]bool
}

// newChartWatch starts with those of the last artifact, so that a restart renders nothing anew.
func newChartWatch(patchSet *v1alpha1.PatchSet) *chartWatch {
	w := &chartWatch{keys: map[source.Key]bool{}}
	named := sourceKeys(patchSet)
	for _, used := range patchSet.Status.Sources {
		key := source.Key{Kind: used.Kind, Namespace: used.Namespace, Name: used.Name}
		if patchSet.Spec.HelmReleases != nil && fluxSources()[key.Kind] != nil && !slices.Contains(named, key) {
			w.keys[key] = true
		}
	}
	return w
}

func (w *chartWatch) watch(key source.Key) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.keys[key] = true
}

func (w *chartWatch) has(key source.Key) bool {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.keys[key]
}

// narrowTo stops watching the sources that a render no longer used.
func (w *chartWatch) narrowTo(used map[source.Key]input) {
	w.lock.Lock()
	defer w.lock.Unlock()
	maps.DeleteFunc(w.keys, func(key source.Key, _ bool) bool { return used[key].Name == "" })
}

// chartInputs returns the present revision of each watched source.
func (r *reconciliation) chartInputs(ctx context.Context) map[source.Key]input {
	r.state.charts.lock.Lock()
	keys := slices.Collect(maps.Keys(r.state.charts.keys))
	r.state.charts.lock.Unlock()
	inputs := map[source.Key]input{}
	for _, key := range keys {
		object := fluxSources()[key.Kind]
		_ = r.cached.Get(ctx, objectKey(key), object) // without it there is no revision, and the render says why
		inputs[key] = chartInputOf(key, object)
	}
	return inputs
}

// withCharts returns the inputs with these sources of charts after those that the spec names.
func (in *inputs) withCharts(charts map[source.Key]input) *inputs {
	all := *in
	all.sources = slices.Clone(in.sources[:len(in.byKey)])
	for _, key := range slices.SortedFunc(maps.Keys(charts), func(a, b source.Key) int { return cmp.Compare(a.String(), b.String()) }) {
		if _, isNamed := in.byKey[key]; !isNamed {
			all.sources = append(all.sources, charts[key])
		}
	}
	return &all
}

// usersOfChart returns the PatchSets that got a chart from a source.
func (r *Reconciler) usersOfChart(key source.Key) (requests []ctrl.Request) {
	r.states.Range(func(name, value any) bool {
		if state, _ := value.(*renderState); state.charts.has(key) {
			name, _ := name.(types.NamespacedName)
			requests = append(requests, ctrl.Request{NamespacedName: name})
		}
		return true
	})
	return requests
}
