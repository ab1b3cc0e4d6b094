package node

import (
	"cmp"
	"slices"
	"strings"
)

// Delta rebuilds one version of a value from another. It holds only what the two do not share, so a
// history of small edits to a large value stays small. A nil Delta changes nothing.
type Delta struct {
	// rest is the target without the entries, or the text, that come from the source.
	rest *Node
	// runs are the entries of a map or list, in order.
	runs []run
	// prefix and suffix count the bytes of a string that come from the source.
	prefix, suffix int
}

// run is count entries of the source from start on, with delta applied to each. If count is 0, it is entry.
type run struct {
	start, count int
	delta        *Delta
	entry        Field
}

// Diff returns the Delta from source to target. It compares by pointer, and so is small only if one was
// made by editing the other.
func Diff(source, target *Node) *Delta {
	switch {
	case source == target:
		return nil
	case source.Is(String) && target.Is(String):
		return diffText(source.Text, target)
	case source.Kind != target.Kind || target.size() == 0:
		return &Delta{rest: target}
	}
	rest := *target
	rest.Fields, rest.Items = nil, nil
	return &Delta{rest: &rest, runs: diffEntries(source, target)}
}

func diffText(source string, target *Node) *Delta {
	rest := *target
	prefix, suffix := commonEnds(len(source), len(target.Text), func(i, j int) bool { return source[i] == target.Text[j] })
	rest.Text = strings.Clone(target.Text[prefix : len(target.Text)-suffix])
	return &Delta{rest: &rest, prefix: prefix, suffix: suffix}
}

// commonEnds counts the equal elements at the start and at the end of two sequences, without overlap.
func commonEnds(sourceSize, targetSize int, same func(i, j int) bool) (prefix, suffix int) {
	shorter := min(sourceSize, targetSize)
	for prefix < shorter && same(prefix, prefix) {
		prefix++
	}
	for prefix+suffix < shorter && same(sourceSize-1-suffix, targetSize-1-suffix) {
		suffix++
	}
	return prefix, suffix
}

func diffEntries(source, target *Node) []run {
	prefix, suffix := commonEnds(source.size(), target.size(), func(i, j int) bool {
		from, to := source.entry(i), target.entry(j)
		return from.Key == to.Key && from.Value == to.Value
	})
	end := source.size() - suffix
	positions := map[*Node]int{}
	for i := prefix; i < end; i++ {
		positions[source.entry(i).identity()] = i
	}
	runs, next := appendShared(nil, 0, prefix), prefix
	for j := prefix; j < target.size()-suffix; j++ {
		entry := target.entry(j)
		i, found := positions[entry.identity()]
		if !found && target.Kind == List && next < end {
			i, found = next, true // an edited item most likely kept its position
		}
		switch {
		case !found:
			runs = append(runs, run{entry: entry})
		case source.entry(i).Value == entry.Value:
			runs, next = appendShared(runs, i, 1), i+1
		default:
			runs, next = append(runs, run{start: i, count: 1, delta: Diff(source.entry(i).Value, entry.Value)}), i+1
		}
	}
	return appendShared(runs, end, suffix)
}

// appendShared adds entries that are taken as they are, as part of the last run if they continue it.
func appendShared(runs []run, start, count int) []run {
	if count == 0 {
		return runs
	}
	if i := len(runs) - 1; i >= 0 && runs[i].count > 0 && runs[i].delta == nil && runs[i].start+runs[i].count == start {
		runs[i].count += count
		return runs
	}
	return append(runs, run{start: start, count: count})
}

// Apply returns the target, given the source that Diff was called with.
func (d *Delta) Apply(source *Node) *Node {
	if d == nil {
		return source
	}
	target := *d.rest
	if d.prefix+d.suffix > 0 {
		target.Text = source.Text[:d.prefix] + target.Text + source.Text[len(source.Text)-d.suffix:]
	}
	var entries []Field
	for _, run := range d.runs {
		if run.count == 0 {
			entries = append(entries, run.entry)
		}
		entries = slices.Grow(entries, run.count)
		for i := run.start; i < run.start+run.count; i++ {
			entry := source.entry(i)
			entry.Value = run.delta.Apply(entry.Value)
			entries = append(entries, entry)
		}
	}
	if target.Kind == Map && entries != nil {
		target.Fields = entries
		return &target
	}
	for _, entry := range entries {
		target.Items = append(target.Items, entry.Value)
	}
	return &target
}

// Bytes estimates the memory that the Delta takes, apart from the values that it shares with the target.
func (d *Delta) Bytes() int64 {
	const bytesPerDelta, bytesPerRun = 150, 60
	if d == nil {
		return 0
	}
	total := int64(bytesPerDelta + len(d.rest.Text) + bytesPerRun*cap(d.runs))
	for _, run := range d.runs {
		total += run.delta.Bytes()
	}
	return total
}

func (n *Node) size() int { return len(n.Fields) + len(n.Items) }

// entry returns a map's field, or a list's item as a field without a key.
func (n *Node) entry(i int) Field {
	if n.Kind == Map {
		return n.Fields[i]
	}
	return Field{Value: n.Items[i]}
}

// identity returns what an edit of the map or list around the entry leaves in place.
func (f Field) identity() *Node { return cmp.Or(f.Key, f.Value) }
