// Package version says which build of PatchSet is running.
package version

import "runtime/debug"

// release is set by the linker in the builds of make dist and the Dockerfile.
var release string

// String returns the release, else the version that the Go command recorded.
func String() string {
	if release == "" {
		if info, ok := debug.ReadBuildInfo(); ok {
			return info.Main.Version
		}
	}
	return release
}
