package schema

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// builtinTable describes Kubernetes' own kinds. It is generated from their Go sources, because
// list types are written only in comments there, and linking every API group would slow start-up.
// gen/main.go describes the format.
//
//go:generate go run ./gen builtin.txt
//go:embed builtin.txt
var builtinTable string

// Builtins reads entries of the table as they are asked for. Its zero value is ready, and renders can share one.
type Builtins struct {
	once  sync.Once
	lock  sync.Mutex
	lines []string
	types map[string]*Type

	metadata, podTemplate, podSpec *Type
}

// Prepared returns b, once it has read the types that every render needs.
func (b *Builtins) Prepared() *Builtins {
	b.once.Do(func() {
		b.lines, b.types = strings.Split(strings.TrimSpace(builtinTable), "\n"), map[string]*Type{}
		b.metadata = b.named("apimachinery.pkg.apis.meta.v1.ObjectMeta")
		b.podTemplate = b.named("api.core.v1.PodTemplateSpec")
		b.podSpec = b.podTemplate.Field("spec")
	})
	return b
}

// named returns the type of an entry, or nil.
func (b *Builtins) named(name string) *Type {
	b.lock.Lock()
	defer b.lock.Unlock()
	return b.read(name)
}

// entry returns the words of an entry after its name, or nil.
func (b *Builtins) entry(name string) []string {
	i, _ := slices.BinarySearch(b.lines, name+" ")
	if i == len(b.lines) || !strings.HasPrefix(b.lines[i], name+" ") {
		return nil
	}
	return strings.Fields(b.lines[i])[1:]
}

func (b *Builtins) read(name string) *Type {
	if known := b.types[name]; known != nil {
		return known
	}
	words := b.entry(name)
	if words == nil {
		return nil
	}
	if alias, isAlias := strings.CutPrefix(words[0], "="); isAlias {
		b.types[name] = b.expression(alias)
		return b.types[name]
	}
	t := &Type{Kind: Object, Fields: make(map[string]*Type, len(words)), Name: name, builtin: true}
	b.types[name] = t // before its fields, which may refer back to it
	for _, word := range words {
		if field, description, isField := strings.Cut(word, ":"); isField {
			b.addField(t, field, description)
		}
	}
	return t
}

func (b *Builtins) addField(owner *Type, field, description string) {
	expression, options, _ := strings.Cut(description, ";")
	t := b.expression(expression)
	for option := range strings.SplitSeq(options, ";") {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "keys":
			t.Keys.Names = strings.Split(value, ",")
		case "ties":
			t.Keys.Ties = strings.Split(value, ",")
		case "set":
			t.Keys.ByValue = true
		case "default":
			t.Default = node.NewString(value)
		case "enum":
			scalar := cmp.Or(t.Items, t)
			for allowed := range strings.SplitSeq(value, ",") {
				scalar.Enum = append(scalar.Enum, node.NewString(allowed))
			}
		case "required":
			owner.Required = append(owner.Required, field)
		case "pointer":
			owner.Pointers = append(owner.Pointers, field)
		case "implied":
			owner.Implied = append(owner.Implied, field)
		}
	}
	owner.Fields[field] = t
}

func (b *Builtins) expression(text string) *Type {
	switch {
	case strings.HasPrefix(text, "[]"):
		return &Type{Kind: Array, Items: b.expression(text[2:]), builtin: true}
	case strings.HasPrefix(text, "{}"):
		return &Type{Kind: Object, Values: b.expression(text[2:]), builtin: true}
	case strings.HasPrefix(text, "@"):
		return b.read(text[1:])
	case text == "int32":
		return &Type{Kind: Integer, Format: text, builtin: true}
	case text == "byte" || text == "date-time":
		return &Type{Kind: String, Format: text, builtin: true}
	case text == "any":
		return &Type{builtin: true}
	}
	return &Type{Kind: Kind(text), builtin: true}
}
