package workload_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func FuzzGlob(f *testing.F) {
	f.Add("reg.test/*:?", "reg.test/a/b:1")
	f.Add("*a*[b]", "aa[b]")
	f.Add("*é?", "*éé")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(text) {
			return
		}
		var expression strings.Builder
		for _, r := range pattern {
			switch r {
			case '?':
				expression.WriteString(".")
			case '*':
				expression.WriteString(".*")
			default:
				expression.WriteString(regexp.QuoteMeta(string(r)))
			}
		}
		require.Equal(t, regexp.MustCompile("(?s)^"+expression.String()+"$").MatchString(text), workload.Glob(pattern, text))
	})
}
