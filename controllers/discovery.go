package controllers

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	discoveryTimeout = 10 * time.Second
	// Discovery lags a little behind a CRD, and no event announces an upgrade or an aggregated API. So it is polled:
	// quickly after a CRD has changed, and then ever more slowly.
	shortestPoll, longestPoll = 500 * time.Millisecond, 30 * time.Second
)

// servedAPIs is one answer of the API server's discovery.
type servedAPIs struct {
	kubeVersion string
	// kinds is sorted.
	kinds []servedKind
	// unlisted are the GROUP/VERSIONs that are registered, but whose server has never said what kinds it has.
	unlisted []string
}

// servedKind has only its groupVersion if that has no kinds.
type servedKind struct {
	groupVersion, kind string
	// crd is the name that its CRD has, if it has one.
	crd string
}

// without returns each GROUP/VERSION and GROUP/VERSION/KIND, except those that only the given CRDs serve.
func (s *servedAPIs) without(crds []string) sets.Set[string] {
	apis := sets.New(s.unlisted...)
	for _, each := range s.kinds {
		if !slices.Contains(crds, each.crd) {
			apis.Insert(each.groupVersion, strings.TrimSuffix(each.groupVersion+"/"+each.kind, "/"))
		}
	}
	return apis
}

// discoverer keeps the API server's latest answer, and wakes the PatchSets that used it when it changes.
type discoverer struct {
	client *discovery.DiscoveryClient
	// crdChanged restarts the polling.
	crdChanged chan struct{}

	// asking is held during a request, and guards latest.
	asking sync.Mutex
	latest *servedAPIs

	lock    sync.Mutex
	isFresh bool
	users   sets.Set[types.NamespacedName]
	queue   workqueue.TypedInterface[ctrl.Request]
}

func newDiscoverer(config *rest.Config) (*discoverer, error) {
	config = rest.CopyConfig(config)
	config.Timeout = discoveryTimeout
	discoveryClient, err := discovery.NewDiscoveryClientForConfig(config)
	return &discoverer{client: discoveryClient, crdChanged: make(chan struct{}, 1), users: sets.New[types.NamespacedName]()}, err
}

func (d *discoverer) subscribe(name types.NamespacedName) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.users.Insert(name)
}

func (d *discoverer) unsubscribe(name types.NamespacedName) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.users.Delete(name)
}

func (d *discoverer) wakeUsers() {
	d.lock.Lock()
	defer d.lock.Unlock()
	for name := range d.users {
		d.queue.Add(ctrl.Request{NamespacedName: name})
	}
}

// setFresh returns the earlier state.
func (d *discoverer) setFresh(isFresh bool) (wasFresh bool) {
	d.lock.Lock()
	defer d.lock.Unlock()
	wasFresh, d.isFresh = d.isFresh, isFresh
	return wasFresh
}

// onCRD is an event handler. It enqueues nothing itself, since most CRDs change no answer.
func (d *discoverer) onCRD(context.Context, client.Object) []ctrl.Request {
	d.setFresh(false)
	select {
	case d.crdChanged <- struct{}{}:
	default:
	}
	return nil
}

// onConsumer is an event handler for a Kustomization, which may decide whether this cluster is asked at all.
func (d *discoverer) onConsumer(context.Context, client.Object) []ctrl.Request {
	d.lock.Lock()
	defer d.lock.Unlock()
	var requests []ctrl.Request
	for name := range d.users {
		requests = append(requests, ctrl.Request{NamespacedName: name})
	}
	return requests
}

// start is a source of the controller.
func (d *discoverer) start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.queue = queue
	go d.poll(ctx)
	return nil
}

func (d *discoverer) poll(ctx context.Context) {
	delay := longestPoll
	timer := time.NewTimer(delay)
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.crdChanged:
			if delay > shortestPoll {
				delay = shortestPoll
				timer.Reset(delay)
			}
		case <-timer.C:
			d.refresh(ctx)
			delay = min(2*delay, longestPoll)
			timer.Reset(delay)
		}
	}
}

func (d *discoverer) refresh(ctx context.Context) {
	d.lock.Lock()
	d.isFresh = false
	hasUsers := len(d.users) > 0
	d.lock.Unlock()
	if !hasUsers {
		return
	}
	if _, err := d.get(ctx); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "cannot discover the cluster's APIs")
	}
}

// get returns the latest answer, and asks again if that may be out of date.
func (d *discoverer) get(ctx context.Context) (*servedAPIs, error) {
	d.asking.Lock()
	defer d.asking.Unlock()
	if wasFresh := d.setFresh(true); wasFresh {
		return d.latest, nil
	}
	found, err := d.ask(ctx)
	if err != nil {
		d.setFresh(false)
		return nil, err
	}
	if d.latest != nil && !reflect.DeepEqual(found, d.latest) {
		d.wakeUsers()
	}
	d.latest = found
	return found, nil
}

func (d *discoverer) ask(ctx context.Context) (*servedAPIs, error) {
	// An API server that is starting lists only some of its APIs.
	if err := d.client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); apierrors.IsInternalError(err) {
		return nil, errors.New("the API server is not ready")
	}
	version, err := d.client.ServerVersion()
	if err != nil {
		return nil, err
	}
	_, lists, err := discovery.ServerGroupsAndResources(d.client)
	failed, isPartial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !isPartial {
		return nil, err
	}
	found := &servedAPIs{kubeVersion: version.GitVersion}
	for _, list := range lists {
		group, _, _ := strings.Cut(list.GroupVersion, "/")
		if len(list.APIResources) == 0 {
			found.kinds = append(found.kinds, servedKind{groupVersion: list.GroupVersion})
		}
		for _, resource := range list.APIResources {
			plural, _, _ := strings.Cut(resource.Name, "/") // Helm lists the kinds of subresources too
			found.kinds = append(found.kinds, servedKind{groupVersion: list.GroupVersion, kind: resource.Kind, crd: plural + "." + group})
		}
	}
	for groupVersion := range failed {
		found.keep(groupVersion.String(), d.latest)
	}
	slices.Sort(found.unlisted)
	slices.SortFunc(found.kinds, func(a, b servedKind) int {
		return cmp.Or(cmp.Compare(a.groupVersion, b.groupVersion), cmp.Compare(a.kind, b.kind), cmp.Compare(a.crd, b.crd))
	})
	return found, nil
}

// keep carries over the kinds of an API whose server is down. It is still registered, and so not absent.
func (s *servedAPIs) keep(groupVersion string, earlier *servedAPIs) {
	count := len(s.kinds)
	for _, each := range cmp.Or(earlier, &servedAPIs{}).kinds {
		if each.groupVersion == groupVersion {
			s.kinds = append(s.kinds, each)
		}
	}
	if len(s.kinds) == count {
		s.unlisted = append(s.unlisted, groupVersion)
	}
}
