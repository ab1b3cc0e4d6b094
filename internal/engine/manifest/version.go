package manifest

import (
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// oneVersion is a CRD's tree that may lack every version but the named one.
type oneVersion struct {
	name string
	root *node.Node
}

// RootIn is Root for a CRD of which only one version is needed. Others may be missing from the tree.
func (o *Object) RootIn(version string, usage *limit.Usage) (*node.Node, error) {
	if o.versionsEnd > 0 && !usage.IsLarge() {
		// All of it is paid for, so that a limit does not depend on what other renders have asked.
		if err := o.Reserve(usage); err != nil {
			return nil, diag.Errorf(o.Start, "%w", err)
		}
		if root := o.partialRoot(version); root != nil {
			return root, nil
		}
	}
	return o.Root(usage)
}

// partialRoot returns nil if there is nothing to leave out. It serves only the first version that is asked
// for, since each would cost a pass over the text.
func (o *Object) partialRoot(version string) *node.Node {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.root == nil && o.partial == nil {
		all := o.versionsIn(o.source)
		fewer := withoutOthers(all, version)
		if fewer == all {
			return nil
		}
		text, _ := o.replaceVersions(o.source, fewer)
		o.partial = &oneVersion{name: version, root: parseSkimmed(text, o.TextStart())}
	}
	if o.partial == nil || o.partial.name != version {
		return nil
	}
	return o.partial.root
}

// withoutOthers drops from the skimmed text of spec.versions each item that plainly has another name.
// FuzzSkim holds it to the parser.
func withoutOthers(versions, wanted string) string {
	list, isBlock := strings.CutPrefix(versions, "  versions:\n")
	indent := list[:len(list)-len(strings.TrimLeft(list, " "))]
	if !isBlock || !strings.HasPrefix(list, indent+"-") {
		return versions
	}
	dash := "\n" + indent + "-"
	parts := strings.Split(strings.TrimSuffix(versions, "\n"), dash)
	kept := parts[:1]
	for _, item := range parts[1:] {
		if name := plainName(item, indent); name == "" || name == wanted {
			kept = append(kept, item)
		}
	}
	if len(kept) == len(parts) {
		return versions // and not a copy of it
	}
	return strings.Join(kept, dash) + "\n"
}

// plainName returns the name of an item, given its text after the dash, if that is one bare word such as v1beta2.
func plainName(item, indent string) string {
	firstLine, _, _ := strings.Cut(item, "\n")
	if _, length := mapKey(strings.TrimPrefix(firstLine, " ")); length == 0 {
		return "" // its keys may stand in any column
	}
	rest, found := strings.CutPrefix(item, " name: ")
	if !found {
		_, rest, _ = strings.Cut(item, "\n"+indent+"  name: ")
	}
	name, _, _ := strings.Cut(rest, "\n")
	if !strings.HasPrefix(name, "v") || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return ""
	}
	return name
}
