package variables_test

import (
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

func values() map[string]string { return map[string]string{"A": "arn:1", "EMPTY": ""} }

func substitute(t *testing.T, text string, keep ...string) (string, []variables.Unset, error) {
	t.Helper()
	set, err := variables.New(values(), keep)
	require.NoError(t, err)
	return set.Substitute(text, diag.Position{Line: 1}, &limit.NewUsage().Growth)
}

func TestSubstitute(t *testing.T) {
	for text, want := range map[string]string{
		"${A} $A $(A) $$ $${A}":                 "arn:1 $A $(A) $ ${A}",
		"${EMPTY}|${EMPTY:=x}|${NONE:-y}":       "|x|y",
		"${A/#arn/role: arn}|${NONE/#a/b}":      "role: arn:1|",
		"${KEPT} ${KEPT:=x} ${KEPT/#a/b}":       "${KEPT} ${KEPT:=x} ${KEPT/#a/b}",
		"${NONE:=a${KEPT:=b}c} ${KEPT_NOT:=d}":  "a${KEPT:=b}c d",
		"${ A } ${A } ${NONE:=${ A}} ${ KEPT }": "arn:1 arn:1 arn:1 ${ KEPT }",
		"${A:=${UNUSED}}":                       "arn:1",
	} {
		got, unset, err := substitute(t, text, "KEPT")
		require.NoError(t, err, text)
		assert.Empty(t, unset, text)
		assert.Equal(t, want, got, text)
	}
}

func TestBareNamesWithoutAValueAreReported(t *testing.T) {
	_, unset, err := substitute(t, "${ONE}\n${NONE:=${TWO}}")
	require.NoError(t, err)
	assert.Equal(t, []variables.Unset{{Name: "ONE", At: diag.Position{Line: 1}}, {Name: "TWO", At: diag.Position{Line: 2}}}, unset)
}

func TestCommentsNeedNoValues(t *testing.T) {
	const comments = "# ${ONE}, ${a.b} or ${\na: {b: ${A}} # ${NONE:=${TWO}}\n"
	got, unset, err := substitute(t, comments)
	require.NoError(t, err)
	assert.Empty(t, unset)
	assert.Equal(t, strings.Replace(comments, "${A}", "arn:1", 1), got)
	require.Error(t, variables.CheckSyntax(comments, diag.Position{}, &limit.NewUsage().Growth))

	_, unset, err = substitute(t, "a: |\n  # ${ONE}\nb: ' # ${TWO}'\nc: d#${THREE} # ${FOUR}\n")
	require.NoError(t, err)
	var names []string
	for _, each := range unset {
		names = append(names, each.Name)
	}
	assert.Equal(t, []string{"ONE", "TWO", "THREE"}, names, "a # in a value starts no comment")
}

func TestBadPlaceholdersAreNotQuoted(t *testing.T) {
	for _, text := range []string{"\npass${word", "\n${pass.word}", "\n${A:2:9223372036854775807}word"} {
		_, _, err := substitute(t, text)
		require.ErrorContains(t, err, "line 2: bad placeholder")
		assert.NotContains(t, err.Error(), "word")
	}
}

// FuzzSubstitute shows that taking one placeholder at a time gives what Flux's library gives for the whole text.
func FuzzSubstitute(f *testing.F) {
	for _, seed := range []string{"a ${A} $$ ${B:=${A^^}}$", "${A//:/\\/}", "$$$${A}", "${#A}${A%1}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := substitute(t, text)
		// The library ends the text at a NUL, and reads braces inside ${A/x/y} in its own way.
		if err != nil || strings.Contains(text, "\x00") || strings.Contains(text, "/") && strings.Count(text, "}") > 1 {
			return
		}
		if strings.Contains(text, "#") && strings.Contains(got, "${") {
			return // the library knows no comments
		}
		if want, err := envsubst.Eval(text, func(name string) (string, bool) { return values()[name], true }); err == nil {
			require.Equal(t, want, got)
		}
	})
}
