package helm

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/sets"
)

func (s *scope) include(templates []*scope, argument objects) {
	for _, included := range templates {
		s.store(included.variables, "$", argument)
	}
}

var formatVerb = regexp.MustCompile(`%\w`)

// templatesNamed returns those that an expression could name. A computed name has each of its literal parts.
func (s *scope) templatesNamed(name parse.Node) (templates []*scope) {
	if key := keyOf(name); key != anyKey {
		return s.byName[key]
	}
	var parts []string
	if pipe, isPipe := name.(*parse.PipeNode); isPipe && len(pipe.Cmds) == 1 && strings.HasPrefix(pipe.String(), "print") {
		for _, argument := range pipe.Cmds[0].Args {
			if key := keyOf(argument); key != anyKey {
				parts = append(parts, formatVerb.Split(key, -1)...)
			}
		}
	}
	for candidate, scopes := range s.byName {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(candidate, part) }) {
			templates = append(templates, scopes...)
		}
	}
	return templates
}

// call returns what a function may return, and records what it reads.
func (s *scope) call(function *parse.IdentifierNode, written []parse.Node, arguments []objects) objects {
	last := len(arguments) - 1
	switch name := function.Ident; {
	case slices.Contains([]string{"dict", "list", "tuple", "fromYaml", "fromJson"}, name):
		return s.build(function, written, arguments)
	case last < 0 || name == enterFunc:
	case name == "include":
		s.include(s.templatesNamed(written[0]), arguments[last])
	case name == "tpl":
		maps.Copy(s.whole, arguments[0])
		s.include(s.byName[tplText], arguments[last])
	case (name == "split" || name == "splitList") && keyOf(written[0]) == ".":
		s.splitsPaths = true
	case name == "index" && s.splitsPaths && keyOf(written[last]) == anyKey:
		return s.lookUpPaths(arguments[0])
	case name == "index" || name == "get":
		return lookUpWritten(arguments[0], written[1:])
	case name == "hasKey":
		lookUpWritten(arguments[0], written[1:])
	case name == "dig" && last > 1:
		return lookUpWritten(arguments[last], written[:last-1]).Union(arguments[last-1])
	case name == "set" && last == 2:
		for target := range arguments[0] {
			s.store(target.fields, keyOf(written[1]), arguments[2])
		}
		return arguments[0]
	default:
		return s.callWithoutKeys(name, arguments)
	}
	return nil
}

// lookUpPaths returns what any text leads to as a dotted path. A single word only names its key, since
// nearly every top-level key is also some text, and the whole of its map would count as read.
func (s *scope) lookUpPaths(from objects) objects {
	found := objects{}
	for text := range s.texts {
		if reached := lookUp(from, strings.Split(text, ".")...); strings.Contains(text, ".") {
			maps.Copy(found, reached)
		}
	}
	return found
}

func (s *scope) callWithoutKeys(name string, arguments []objects) objects {
	all := union(arguments)
	switch name {
	case "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite":
		for target := range arguments[0] {
			for source := range union(arguments[1:]) {
				for key, value := range source.fields {
					s.store(target.fields, key, value)
				}
			}
		}
		return all
	case "first":
		return lookUp(all, "0")
	case "last":
		return lookUp(all, anyKey)
	case "keys", "len":
		lookUp(all, anyKey)
	case "deepCopy", "mustDeepCopy", "pick", "omit", "unset":
		return arguments[0]
	case "default", "coalesce", "ternary", "and", "or", "required":
		return markTested(all)
	case "not", "empty", "kindIs", "typeIs", "kindOf", "typeOf":
		markTested(all)
	default:
		maps.Copy(s.whole, all)
	}
	return nil
}

func (s *scope) build(function *parse.IdentifierNode, written []parse.Node, arguments []objects) objects {
	if s.built[function] == nil {
		s.built[function] = newObject()
	}
	built := s.built[function]
	for i, argument := range arguments {
		if function.Ident != "dict" {
			s.store(built.fields, strconv.Itoa(i), argument)
		} else if i%2 == 1 {
			s.store(built.fields, keyOf(written[i-1]), argument)
		}
	}
	return sets.New(built)
}

// keyOf returns a literal key, or else anyKey.
func keyOf(expression parse.Node) string {
	switch n := expression.(type) {
	case *parse.StringNode:
		return n.Text
	case *parse.NumberNode:
		return n.Text
	}
	return anyKey
}

func lookUpWritten(from objects, keys []parse.Node) objects {
	for _, key := range keys {
		from = lookUp(from, keyOf(key))
	}
	return from
}
