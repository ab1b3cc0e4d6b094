package change

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSecretsAreHiddenInEachSpelling(t *testing.T) {
	secrets := NewSecrets([]string{"hunter2", "hunter2-and-more", `it's "so"`, "first line\n  second line\n", "abc", ""})
	for text, want := range map[string]string{
		"a hunter2-and-more b hunter2":  "a (secret) b (secret)",
		`'it''s "so"' "it's \"so\""`:    `'(secret)' "(secret)"`,
		"+   second line":               "+   (secret)",
		"cut: second l... aHVudGVyMg==": "cut: (secret)... (secret)",
		"abc, hunt, second":             "abc, hunt, second",
	} {
		assert.Equal(t, want, secrets.Hide(text))
	}
}
