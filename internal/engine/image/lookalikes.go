package image

import (
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file tells images from other values of the same shape. It is not used for containers, whose
// image field holds nothing else.

var (
	// hostName wants a top-level domain of letters, which a number (1.5/2:3) or a directory (conf.d/a:ro) lacks.
	hostName = regexp.MustCompile(`^(?:localhost|[\w.-]*\w\.[a-zA-Z]{2,}(?::\d+)?|[\w.-]*[a-zA-Z][\w.-]*:\d+)$`)
	digits   = regexp.MustCompile(`^\d+$`)
	// constant matches a taint's effect, a kind or a boolean.
	constant = regexp.MustCompile(`^(?:(?:[A-Z][a-z]+)+|true|false)$`)
	// labelSetting matches the name of a field, flag or variable that holds labels or the like.
	labelSetting = regexp.MustCompile(`(?i)(?:label|selector|annotation|taint|toleration)s?$`)
	// otherSetting matches a name that mentions an image, but stands for something else, as IMAGE_PROXY_ADDR does.
	otherSetting = regexp.MustCompile(`(?i)(?:addr|address|endpoint|server|dir|directory|file|key|label|annotation)s?$`)
)

// mayBeRegistry reports whether a host can be a registry's. The domain of Kubernetes' own labels and
// those of the large Git hosts are not.
func mayBeRegistry(host string) bool {
	address, _, _ := strings.Cut(host, ":")
	if strings.HasSuffix("."+host, ".kubernetes.io") || slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, host) {
		return false
	}
	_, notAnAddress := netip.ParseAddr(address)
	return hostName.MatchString(host) || notAnAddress == nil
}

// isAddress reports whether a reference with a host is rather a network (10.0.0.0/8), a database
// (redis:6379/0) or a file on a web server.
func isAddress(parts Reference) bool {
	host, name, _ := strings.Cut(parts.Name, "/")
	return !mayBeRegistry(host) || digits.MatchString(name) || isFile(parts)
}

func isFile(parts Reference) bool {
	return parts.Tag == "" && parts.Digest == "" &&
		slices.Contains([]string{".gif", ".ico", ".img", ".iso", ".jpeg", ".jpg", ".png", ".qcow2", ".raw", ".svg", ".webp"}, path.Ext(parts.Name))
}

// isHostAndPort reports whether a short name with a tag is rather an address, as registry.example:5000 is.
func isHostAndPort(parts Reference) bool {
	isHost := !strings.Contains(parts.Name, "/") && mayBeRegistry(parts.Name)
	return isHost && digits.MatchString(parts.Tag)
}

// isLabelOrTaint reports whether a reference is rather a key and a value, as example.com/gpu:NoSchedule is.
func isLabelOrTaint(parts Reference, setting string) bool {
	return parts.Digest == "" && (constant.MatchString(parts.Tag) || strings.Count(parts.Name, "/") == 1 && labelSetting.MatchString(setting))
}

// mentionsImage reports whether a name says that its value is an image or the start of one, as imageName does.
func mentionsImage(setting string) bool {
	name := path.Base(setting) // an annotation's prefix names a tool, not the value
	return strings.Contains(strings.ToLower(name), "image") && !otherSetting.MatchString(name)
}
