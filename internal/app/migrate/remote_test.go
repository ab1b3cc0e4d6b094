package migrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRemoteResourcesAreSplitAsKustomizeDoes(t *testing.T) {
	for reference, want := range map[string]gitResource{
		"github.com/org/repo/config/default?ref=v1":         {"https://github.com/org/repo", "v1", "config/default"},
		"https://git.example/org/repo":                      {"https://git.example/org/repo", "", ""},
		"https://git.example/a/b/repo//config/?version=v2":  {"https://git.example/a/b/repo", "v2", "config"},
		"git::https://git.example/a/b/repo.git/config":      {"https://git.example/a/b/repo.git", "", "config"},
		"https://git.example/org/project/_git/repo/config":  {"https://git.example/org/project/_git/repo", "", "config"},
		"git@git.example:org/repo.git//config?ref=a%2Fb":    {"ssh://git@git.example/org/repo.git", "a/b", "config"},
		"ssh://git@git.example:2222/org/repo/config?ref=v1": {"ssh://git@git.example:2222/org/repo", "v1", "config"},
	} {
		got := parseGitResource(reference)
		got.url = withScheme(got.url)
		assert.Equal(t, want, got, reference)
		assert.Regexp(t, remoteStart, reference)
	}
}
