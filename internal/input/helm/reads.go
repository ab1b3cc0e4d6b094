package helm

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/sets"
)

// object is something that a template can hold: a value, a chart's context, or a dict or list that a template builds.
type object struct {
	// entries are a value's own, before any template has changed it.
	entries map[string]*object
	// fields has what each key may lead to. What was stored under a computed key is under anyKey.
	fields map[string]objects
	// named is true if a template looks it up, and tested if a template asks whether it is empty.
	named, tested bool
}

// objects is all that an expression may evaluate to.
type objects = sets.Set[*object]

// These stand for a key that is computed, and for the name of a text that is given to tpl.
const anyKey, tplText = "\x00", "\x00tpl"

func newObject() *object { return &object{entries: map[string]*object{}, fields: map[string]objects{}} }

// readAnalysis finds the values that templates could read under any values, without running them. It
// takes every branch, and follows values through variables, dicts, include and tpl. Where it cannot
// follow one, it counts all of it as read.
type readAnalysis struct {
	scopes []*scope
	// byName has the templates that include can name. Texts that tpl could run are under tplText.
	byName map[string][]*scope
	// built has one object for each call that builds a dict or a list.
	built map[parse.Node]*object
	// whole has what is printed or handed to a function, so that everything inside it is read.
	whole objects
	// texts are the string literals and string values, of which any may be the dotted path of a value.
	texts sets.Set[string]
	// grew is true if the current pass has found a new way for an object to flow.
	grew bool
}

// scope is one template or define, with all that its arguments and variables may be.
type scope struct {
	*readAnalysis
	tree      *parse.Tree
	variables map[string]objects
	// context is that of the chart that it belongs to.
	context *object
	// splitsPaths is true if it splits text at dots, as a helper does that finds a value by its path.
	splitsPaths bool
}

// addTemplate adds a file with its defines. Text that does not parse cannot read anything.
func (a *readAnalysis) addTemplate(name, text string, context *object) {
	parser, trees := parse.New(name), map[string]*parse.Tree{}
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", trees); err != nil {
		return
	}
	for defined, tree := range trees {
		s := &scope{readAnalysis: a, tree: tree, context: context, variables: map[string]objects{"$": {}}}
		if defined == name && name != tplText {
			s.variables["$"].Insert(context)
		}
		a.scopes, a.byName[defined] = append(a.scopes, s), append(a.byName[defined], s)
	}
}

// addText adds a string literal or a string value, which tpl could run.
func (a *readAnalysis) addText(text string, context *object) {
	if a.texts.Has(text) {
		return
	}
	a.texts.Insert(text)
	a.grew = true
	if strings.Contains(text, "{{") {
		a.addTemplate(tplText, text, context)
	}
}

// run repeats its pass over the templates until that finds nothing new.
func (a *readAnalysis) run() {
	for a.grew = true; a.grew; {
		a.grew = false
		for _, s := range a.scopes {
			s.walk(s.tree.Root, s.variables["$"])
		}
	}
	for inside := a.whole; len(inside) > 0; {
		inside = lookUp(inside, anyKey).Difference(a.whole)
		maps.Copy(a.whole, inside)
	}
}

// store adds objects to what a variable or a field may be.
func (a *readAnalysis) store(into map[string]objects, key string, added objects) {
	if into[key] == nil {
		into[key] = objects{}
	}
	before := len(into[key])
	maps.Copy(into[key], added)
	a.grew = a.grew || len(into[key]) > before
}

func (s *scope) walk(list *parse.ListNode, dot objects) {
	if list == nil {
		return
	}
	for _, statement := range list.Nodes {
		switch n := statement.(type) {
		case *parse.ActionNode:
			if result := s.evaluate(n.Pipe, dot); len(n.Pipe.Decl) == 0 {
				maps.Copy(s.whole, result)
			}
		case *parse.IfNode:
			markTested(s.evaluate(n.Pipe, dot))
			s.walk(n.List, dot)
			s.walk(n.ElseList, dot)
		case *parse.WithNode:
			s.walk(n.List, markTested(s.evaluate(n.Pipe, dot)))
			s.walk(n.ElseList, dot)
		case *parse.RangeNode:
			items := lookUp(s.commands(n.Pipe, dot), anyKey)
			if len(n.Pipe.Decl) > 0 {
				s.store(s.variables, n.Pipe.Decl[len(n.Pipe.Decl)-1].Ident[0], items)
			}
			s.walk(n.List, items)
			s.walk(n.ElseList, dot)
		case *parse.TemplateNode:
			if n.Pipe != nil {
				s.include(s.byName[n.Name], s.evaluate(n.Pipe, dot))
			}
		}
	}
}

func (s *scope) evaluate(expression parse.Node, dot objects) objects {
	switch n := expression.(type) {
	case *parse.StringNode:
		s.addText(n.Text, s.context)
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return s.follow(dot, n.Ident)
	case *parse.VariableNode:
		return s.follow(s.variables[n.Ident[0]], n.Ident[1:])
	case *parse.ChainNode:
		return s.follow(s.evaluate(n.Node, dot), n.Field)
	case *parse.IdentifierNode:
		return s.call(n, nil, nil)
	case *parse.PipeNode:
		result := s.commands(n, dot)
		for _, variable := range n.Decl {
			s.store(s.variables, variable.Ident[0], result)
		}
		return result
	}
	return nil
}

func (s *scope) commands(pipe *parse.PipeNode, dot objects) (result objects) {
	for i, command := range pipe.Cmds {
		written := slices.Clone(command.Args[1:])
		var arguments []objects
		for _, argument := range written {
			arguments = append(arguments, s.evaluate(argument, dot))
		}
		if i > 0 {
			written, arguments = append(written, pipe.Cmds[i-1]), append(arguments, result)
		}
		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			result = s.call(function, written, arguments)
		} else {
			maps.Copy(s.whole, union(arguments)) // those of a method, such as .Files.Get
			result = s.evaluate(command.Args[0], dot)
		}
	}
	return result
}

func (s *scope) follow(from objects, keys []string) objects {
	for _, key := range keys {
		switch key {
		case "AsMap":
		case "Table", "PathValue", "YAML": // the other methods of .Values
			maps.Copy(s.whole, from)
		case "Values": // it counts even in a helper that no call was seen to reach
			from = lookUp(from.Clone().Insert(s.context), key)
		default:
			from = lookUp(from, key)
		}
	}
	return from
}

// lookUp returns what a path of keys may lead to, and marks each step as named.
func lookUp(from objects, keys ...string) objects {
	if len(keys) == 0 || len(from) == 0 {
		return from
	}
	found := objects{}
	for each := range from {
		maps.Copy(found, each.fields[keys[0]])
		maps.Copy(found, each.fields[anyKey])
		if keys[0] == anyKey {
			for _, value := range each.fields {
				maps.Copy(found, value)
			}
		}
	}
	for each := range found {
		each.named = true
	}
	return lookUp(found, keys[1:]...)
}

func markTested(all objects) objects {
	for each := range all {
		each.tested = true
	}
	return all
}

func union(each []objects) objects {
	all := objects{}
	for _, some := range each {
		maps.Copy(all, some)
	}
	return all
}
