package node

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
)

// converter turns the YAML library's tree into nodes.
type converter struct {
	start    diag.Position
	usage    *limit.Usage
	source   sourceCursor
	anchored map[*yaml.Node]anchor
	warnings diag.List
	// asHelm lets a << override the keys before it. differsInHelm is true if that would have mattered.
	asHelm, differsInHelm bool
}

type anchor struct {
	value  *Node
	extent Extent
}

func convertDocument(document *yaml.Node, text string, at diag.Position, usage *limit.Usage) (Parsed, error) {
	c := converter{start: at, usage: usage, source: newSourceCursor(text)}
	root, err := c.convert(document.Content[0], 0)
	if err != nil {
		return Parsed{}, err
	}
	if root.Absent() {
		return Parsed{Start: at}, nil
	}
	own := root.comments()
	own.head, own.foot = joinLines(document.HeadComment, own.head), joinLines(own.foot, document.FootComment)
	parsed := Parsed{Root: root.withComments(own), Start: at.At(root.Line()), Warnings: c.warnings}
	if c.differsInHelm {
		c = converter{start: at, usage: usage, source: newSourceCursor(text), asHelm: true}
		parsed.inHelm, err = c.convert(document.Content[0], 0)
	}
	return parsed, err
}

func joinLines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func (c *converter) position(raw *yaml.Node) diag.Position {
	return c.start.At(max(c.start.Line, 1) + raw.Line - 1)
}

func (c *converter) convert(raw *yaml.Node, depth int) (*Node, error) {
	if raw.Kind == yaml.AliasNode {
		return c.expand(raw, depth)
	}
	n := &Node{line: int32(c.position(raw).Line)}
	if own := (comments{raw.HeadComment, raw.LineComment, raw.FootComment}); own != (comments{}) {
		n.notes = &notes{comments: own}
	}
	var err error
	switch {
	case raw.Kind == yaml.ScalarNode:
		c.fillScalar(n, raw)
	case depth >= limit.Depth:
		err = diag.Errorf(c.position(raw), "%w", limit.TooDeep())
	case raw.Kind == yaml.MappingNode:
		err = c.fillMap(n, raw, depth)
	default:
		err = c.fillList(n, raw, depth)
	}
	if raw.Style&yaml.FlowStyle != 0 {
		n.style = flow
	}
	if raw.Anchor != "" {
		if c.anchored == nil {
			c.anchored = map[*yaml.Node]anchor{}
		}
		c.anchored[raw] = anchor{value: n}
	}
	return n, err
}

// expand shares the anchored node, but charges for it as for the copy that it will be written as.
func (c *converter) expand(alias *yaml.Node, depth int) (*Node, error) {
	target, finished := c.anchored[alias.Alias]
	if !finished {
		return nil, diag.Errorf(c.position(alias), "bad YAML: an alias refers to a value that contains it")
	}
	if target.extent.Values == 0 {
		target.extent = target.value.Extent()
		c.anchored[alias.Alias] = target
	}
	if depth+target.extent.Height > limit.Depth {
		return nil, diag.Errorf(c.position(alias), "%w", limit.TooDeep())
	}
	if err := c.usage.Aliases.Spend(target.extent.BytesAt(depth)); err != nil {
		return nil, diag.Errorf(c.position(alias), "%w", err)
	}
	return target.value.withComments(comments{alias.HeadComment, alias.LineComment, alias.FootComment}), nil
}

func (c *converter) fillScalar(n *Node, raw *yaml.Node) {
	n.Kind, n.Text = String, raw.Value
	var tag, quoted string
	switch {
	case raw.Style&yaml.DoubleQuotedStyle != 0:
		n.style, quoted = doubleQuoted, c.source.quotedAt(raw.Line, raw.Column)
	case raw.Style&yaml.SingleQuotedStyle != 0:
		n.style = singleQuoted
	case raw.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.style = literal
	case c.source.hasBareTagAt(raw.Line, raw.Column):
		tag = "!" // which makes it a string
	default:
		n.Kind = resolve(n.Text)
	}
	if raw.Style&yaml.TaggedStyle != 0 {
		tag = raw.Tag
		n.Kind = String
		if slices.Contains([]string{"!!int", "!!float", "!!bool", "!!null"}, tag) {
			n.Kind = resolve(n.Text)
		}
	}
	if tag != "" || quoted != "" {
		n.notes = &notes{comments: n.comments(), tag: tag, quoted: quoted}
	}
}

func (c *converter) fillList(n *Node, raw *yaml.Node, depth int) error {
	n.Kind, n.Items = List, make([]*Node, len(raw.Content))
	for i, item := range raw.Content {
		var err error
		if n.Items[i], err = c.convert(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) fillMap(n *Node, raw *yaml.Node, depth int) error {
	entries := newMapBuilder(len(raw.Content)/2, &c.warnings)
	for pair := range slices.Chunk(raw.Content, 2) {
		key, err := c.convert(pair[0], depth+1)
		if err != nil {
			return err
		}
		if !key.IsScalar() {
			return diag.Errorf(c.position(pair[0]), "bad YAML: a map key is %s", key.Kind).
				WithHint("if this is a template such as {{ .Values.x }}, render it first")
		}
		value, err := c.convert(pair[1], depth+1)
		if err != nil {
			return err
		}
		if pair[0].Tag != "!!merge" || key.Text != "<<" {
			entries.add(key, value, c.position(pair[0]))
		} else if !entries.inherit(key, value, c.asHelm) {
			return diag.Errorf(c.position(pair[0]), "bad YAML: << takes a map or a list of maps")
		}
	}
	n.Kind, n.Fields, c.differsInHelm = Map, entries.fields, c.differsInHelm || entries.keptOwnKey
	return nil
}
