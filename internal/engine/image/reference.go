package image

import (
	"regexp"
	"strings"
)

const (
	dockerHub = "docker.io"
	// istioMarker is the image of a container that Istio's injector fills in.
	istioMarker = "auto"
)

// Reference is an image split into its parts. Any of them may hold placeholders.
type Reference struct{ Name, Tag, Digest string }

var placeholder = regexp.MustCompile(`\$\{[^}]*\}`)

// Parse splits an image. The colons and slashes of a placeholder do not count.
func Parse(image string) Reference {
	plain := placeholder.ReplaceAllStringFunc(image, func(found string) string { return strings.Repeat("x", len(found)) })
	var parts Reference
	if at := strings.Index(plain, "@"); at >= 0 {
		image, plain, parts.Digest = image[:at], plain[:at], image[at+1:]
	}
	if colon := strings.LastIndex(plain, ":"); colon > strings.LastIndex(plain, "/") {
		image, parts.Tag = image[:colon], image[colon+1:]
	}
	parts.Name = image
	return parts
}

func (r Reference) String() string {
	return r.Name + strings.TrimSuffix(":"+r.Tag, ":") + strings.TrimSuffix("@"+r.Digest, "@")
}

// Registry returns the host that an image comes from, or "" if that is not known.
func Registry(image string) string {
	full, _ := qualify(image)
	host, _, _ := strings.Cut(full, "/")
	return host
}

// namesRegistry reports whether an image starts with a host, by the rule that container runtimes use.
func namesRegistry(image string) bool {
	literal, _, _ := strings.Cut(image, "${")
	first, _, hasSlash := strings.Cut(literal, "/")
	return hasSlash && (strings.ContainsAny(first, ".:") || first == "localhost")
}

// validStart matches a registry and its slash, or else a first segment and what may follow it.
var validStart = regexp.MustCompile(`^(?:(?:[\w-]+(?:\.[\w-]+)+|\[[0-9a-fA-F:]+\])(?::\d+)?/|[\w-]+:\d+/|[a-z0-9]+(?:[._-]+[a-z0-9]+)*(?:$|[/@]|:[^/]*$|:[^/]*\$\{))`)

// qualify returns an image with its registry, as a container runtime would complete it. Image libraries
// cannot do this here because they refuse placeholders. known is false if a placeholder may still
// supply the registry, or if the value is another tool's marker, such as Istio's auto.
func qualify(image string) (full string, known bool) {
	if image == istioMarker || !validStart.MatchString(image) {
		return "", false
	}
	if !namesRegistry(image) {
		image = dockerHub + "/" + image
	}
	image = withoutHubAlias(image)
	if name, onHub := strings.CutPrefix(image, dockerHub+"/"); onHub && name != "" && !strings.Contains(name, "/") {
		return dockerHub + "/library/" + name, true
	}
	return image, true
}

// withoutHubAlias replaces Docker Hub's other host names with docker.io.
func withoutHubAlias(name string) string {
	if host, _, _ := strings.Cut(name, "/"); host == "index."+dockerHub || host == "registry-1."+dockerHub || host == "registry.hub.docker.com" {
		return dockerHub + name[len(host):]
	}
	return name
}
