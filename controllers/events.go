package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	eventv1 "github.com/fluxcd/pkg/apis/event/v1beta1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// cause is the source revisions that triggered the current render, for events and messages.
type cause struct {
	seen []v1alpha1.SourceStatus
	// sources are those that changed last, or else all. unreported is true until a failure event has named them.
	sources    []input
	unreported bool
}

// update compares the sources with those of the last reconciliation or, after a restart or a new spec, of the last
// artifact.
func (c *cause) update(given []input, published []v1alpha1.SourceStatus) {
	before := c.seen
	if before == nil {
		before, c.sources = published, given
	}
	if changed := slices.DeleteFunc(slices.Clone(given), func(used input) bool { return slices.Contains(before, used.SourceStatus) }); len(changed) > 0 {
		c.sources, c.unreported = changed, c.seen != nil
	}
	c.seen = nil
	for _, used := range given {
		c.seen = append(c.seen, used.SourceStatus)
	}
}

func (c *cause) String() string {
	var names []string
	for _, used := range c.sources {
		names = append(names, nameOf(used.SourceStatus)+" at "+used.Revision)
	}
	return diag.Join(names)
}

// withRevisions adds to a failure's first line the sources whose revisions are not those of the last good artifact.
// That line is the one that kubectl get shows, and the last ones may be YAML for the user to copy.
func (c *cause) withRevisions(message string, published []v1alpha1.SourceStatus) string {
	var changes []string
	for _, now := range c.seen {
		i := slices.IndexFunc(published, func(old v1alpha1.SourceStatus) bool {
			return nameOf(old) == nameOf(now) && old.Namespace == now.Namespace
		})
		if i >= 0 && published[i].Revision != now.Revision {
			changes = append(changes, fmt.Sprintf("%s from %s to %s", nameOf(now), published[i].Revision, now.Revision))
		}
	}
	if len(changes) == 0 {
		return message
	}
	first, _, _ := strings.Cut(message, "\n")
	return first + " (changed since the last good artifact: " + diag.Shorten(diag.Join(changes), longestMessage) + ")" + message[len(first):]
}

func nameOf(used v1alpha1.SourceStatus) string { return cmp.Or(used.URL, used.Kind+"/"+used.Name) }

// recordEvent logs an event, and records it on the ExternalArtifact too, since a Flux Alert cannot name a PatchSet.
func (r *reconciliation) recordEvent(ctx context.Context, eventType, reason, message string) {
	if log := ctrl.LoggerFrom(ctx); eventType == corev1.EventTypeWarning {
		log.Error(errors.New(message), "needs attention", "reason", reason)
	} else {
		log.Info("ready", "reason", reason, "message", message)
	}
	// notification-controller drops repeated events. The generation as a token keeps a revert of the spec from counting
	// as one.
	about := map[string]string{eventv1.MetaTokenKey: fmt.Sprint(r.patchSet.Generation)}
	if why := &r.state.cause; len(why.sources) > 0 {
		message += "\nfrom " + why.String()
		about[eventv1.MetaRevisionKey], about[eventv1.MetaOriginRevisionKey] = why.sources[0].Revision, why.sources[0].origin
	}
	if artifact := r.patchSet.Status.Artifact; artifact != nil && eventType == corev1.EventTypeNormal {
		about[eventv1.MetaRevisionKey] = artifact.Revision
		about[eventv1.MetaOriginRevisionKey] = cmp.Or(about[eventv1.MetaOriginRevisionKey], artifact.Metadata[originRevisionKey])
	}
	r.events.AnnotatedEventf(r.patchSet, prefixed(v1alpha1.Group, about), eventType, reason, "%s", message)
	// An Alert matches by name, so this works before the ExternalArtifact exists. One that is not ours gets no event.
	if reason != v1alpha1.ArtifactConflictReason {
		external := cmp.Or(r.external, newExternalArtifact(r.patchSet))
		r.events.AnnotatedEventf(external, prefixed(sourcev1.GroupVersion.Group, about), eventType, reason, "%s", message)
	}
}

// prefixed puts an object's group before each key: only such metadata tells notification-controller two events apart.
func prefixed(group string, metadata map[string]string) map[string]string {
	annotations := map[string]string{}
	for key, value := range metadata {
		annotations[group+"/"+key] = value
	}
	return annotations
}
