// Package sops finds the changes that would keep a SOPS-encrypted document from being decrypted.
package sops

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/validation"
)

// Check returns the changes to a SOPS document that would keep it from being decrypted. Ciphertext is
// bound to its path, and SOPS takes every value beneath an encrypted key for ciphertext.
func Check(before *node.Node, changes []change.Change) []validation.Fault {
	metadata := before.Get("sops")
	if !metadata.Is(node.Map) || !before.Any((*node.Node).IsEncrypted) {
		return nil
	}
	encrypts := encryptionRule(before, metadata)
	var faults []validation.Fault
	for _, c := range changes {
		touchesMetadata := len(c.Path) > 0 && c.Path[0].Name == "sops"
		if !c.Redundant() && (touchesMetadata || c.Before.Any((*node.Node).IsEncrypted) || addsEncrypted(c.Path, c.After, encrypts)) {
			faults = append(faults, validation.Fault{
				Path: c.Path, Line: c.Line, Message: "this part of the document is encrypted with sops, and cannot be patched",
				Hint: "change it with the sops command, or put the value in another object",
			})
		}
	}
	return faults
}

func addsEncrypted(path change.Path, value *node.Node, encrypts func(change.Path) bool) bool {
	if value.IsScalar() {
		return encrypts(path)
	}
	return slices.ContainsFunc(value.Entries(), func(f node.Field) bool { return addsEncrypted(path.Field(f.Name), f.Value, encrypts) }) ||
		slices.ContainsFunc(value.Elements(), func(item *node.Node) bool { return addsEncrypted(path, item, encrypts) })
}

// encryptionRule returns a test for the paths whose values SOPS expects to be encrypted. It uses the
// document's own setting. Without a usable one, a path counts if all values beside it are encrypted.
func encryptionRule(root, metadata *node.Node) func(change.Path) bool {
	for _, setting := range []string{"encrypted_regex", "encrypted_suffix", "unencrypted_regex", "unencrypted_suffix"} {
		pattern := metadata.Get(setting).Value()
		if strings.HasSuffix(setting, "suffix") && pattern != "" {
			pattern = regexp.QuoteMeta(pattern) + "$"
		}
		expression, err := regexp.Compile(pattern)
		if pattern == "" || err != nil {
			continue
		}
		rule := func(path change.Path) bool {
			named := slices.ContainsFunc(path, func(step change.Step) bool { return !step.IsItem && expression.MatchString(step.Name) })
			return named != strings.HasPrefix(setting, "un")
		}
		if !rule(change.Path{}.Field("kind")) { // kind is plain text here, so a rule that encrypts it cannot be the one in use
			return rule
		}
	}
	return func(path change.Path) bool {
		for value := root; len(path) > 0 && value != nil; path = path[1:] {
			value = value.Get(path[0].Name)
			if value.Any((*node.Node).IsEncrypted) && !value.Any(isPlaintext) {
				return true
			}
		}
		return false
	}
}

// isPlaintext is false for an empty value, which SOPS leaves as it is.
func isPlaintext(value *node.Node) bool { return value.Value() != "" && !value.IsEncrypted() }
