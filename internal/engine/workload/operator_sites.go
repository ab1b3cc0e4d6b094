package workload

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// operatorPaths are the paths in an object that belong to its operator's Pods.
type operatorPaths struct{ all, images []change.Path }

// WithLayouts returns the root of an object whose operator makes Pods. Edit and Find then reach those too.
func (s Site) WithLayouts(layouts []*Layout) Site {
	if len(layouts) == 0 {
		return s
	}
	paths := &operatorPaths{}
	for _, layout := range layouts {
		layout.editOwners(s, func(pod *OperatorPod) *node.Node {
			paths.add(pod)
			return pod.owner.Value
		})
	}
	s.layouts, s.operatorPaths = layouts, paths
	return s
}

func (o *operatorPaths) add(pod *OperatorPod) {
	for _, s := range pod.slots {
		path := s.path.from(pod.owner.Path)
		o.all = append(o.all, path)
		if s.field.Last().Name == "image" && pod.MakesContainer(s.field[:len(s.field)-1]) {
			o.images = append(o.images, path)
		}
	}
}

// WithoutLayouts returns the root of an object, in which Edit and Find reach only the pod templates and containers
// that are written out. It is for callers that need a whole Pod: an operator's has settings that no input shows.
func (s Site) WithoutLayouts() Site {
	s.layouts, s.operatorPaths = nil, nil
	return s
}

// HasLayouts reports whether the site is the root of an object that an entry of workloads describes.
func (s Site) HasLayouts() bool { return len(s.layouts) > 0 }

// IsOperatorImage reports whether the site is the place for the image of an operator's container.
func (s Site) IsOperatorImage() bool {
	return s.operatorPaths != nil && slices.ContainsFunc(s.operatorPaths.images, func(path change.Path) bool { return slices.Equal(path, s.Path) })
}

// isInOperatorPod reports whether the site is reached through an OperatorPod, and so must not be edited a second
// time. That also holds for a container that has one of the places in it.
func (s Site) isInOperatorPod() bool {
	return s.operatorPaths != nil && slices.ContainsFunc(s.operatorPaths.all, func(path change.Path) bool {
		return path.Covers(s.Path) || s.Place.Role == schema.Container && s.Path.Covers(path)
	})
}

// PathTo returns the path in the object of a field of the pod template or container at the site, and false
// if its operator has no place for it.
func (s Site) PathTo(field ...string) (change.Path, bool) {
	path := s.Path
	if s.Operator != nil {
		path = s.PodPath
	}
	for _, name := range field {
		path = path.Field(name)
	}
	if s.Operator == nil {
		return path, true
	}
	path, placement := s.Operator.Locate(path)
	return path, placement == Placed
}

// InheritsVolumes reports whether the Pod around the site takes its volumes from another object, as a KafkaNodePool
// without a pod template does from its Kafka.
func (s Site) InheritsVolumes() bool {
	if s.Operator == nil {
		return false
	}
	_, placement := s.Operator.Locate(listPath("volumes"))
	return placement == PassedOver
}

// MissingPods returns the paths of the values because of which an object lacks a Pod or container that its layouts
// describe, such as a Kafka's absent entityOperator.
func (s Site) MissingPods() []change.Path {
	var paths []change.Path
	for _, layout := range s.layouts {
		paths = append(paths, layout.at.stoppedAt(s)...)
		layout.editOwners(s, func(pod *OperatorPod) *node.Node {
			for _, container := range layout.containers {
				if !container.existsIn(pod.owner.Value) {
					paths = append(paths, pathOf(container.fields, "image").stoppedAt(pod.owner)...)
				}
			}
			return pod.owner.Value
		})
	}
	return paths
}

// ContainerLists returns the paths in the object of the lists that hold a pod template's containers, or could.
func (s Site) ContainerLists() []change.Path {
	var paths []change.Path
	for _, list := range []string{"initContainers", "containers"} {
		if s.Operator == nil {
			paths = append(paths, s.Path.Field("spec").Field(list))
		} else if place := pathOf(s.Operator.layout.pod, "spec."+list); place != nil {
			paths = append(paths, place.from(s.Operator.owner.Path))
		}
	}
	return paths
}
