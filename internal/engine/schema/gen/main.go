// Command gen writes the table of Kubernetes' own kinds to the file it is given.
//
// The table has one sorted line for each kind and each type:
//
//	apps/v1/Deployment =@api.apps.v1.Deployment
//	scope/apps/Deployment Namespaced
//	api.core.v1.Container name:string ports:[]@api.core.v1.ContainerPort;keys=containerPort,protocol
//
// A type's name is its OpenAPI name without "io.k8s.". A field's type is a schema.Kind, a format
// (int32, byte or date-time), "any", []TYPE, {}TYPE or @NAME. It may be followed by ;keys=, ;ties=,
// ;set, ;default=, ;enum=, ;required, ;pointer, or ;implied for a struct that is empty if it is left out.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

func main() {
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(file string) error {
	scheme := runtime.NewScheme()
	err := errors.Join(clientscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), apiregistrationv1.AddToScheme(scheme))
	if err != nil {
		return err
	}
	t := table{entries: map[string]string{}, sources: sources{read: map[string]source{}}}
	for gvk, goType := range scheme.AllKnownTypes() {
		if _, isObject := goType.FieldByName("ObjectMeta"); isObject {
			t.entries[gvk.GroupVersion().String()+"/"+gvk.Kind] = "=" + t.expression(goType)
			t.addScope(gvk.Group, gvk.Kind, goType)
		}
	}
	var lines []string
	for name, entry := range maps.All(t.entries) {
		lines = append(lines, name+" "+entry+"\n")
	}
	slices.Sort(lines)
	return errors.Join(t.sources.err, os.WriteFile(file, []byte(strings.Join(lines, "")), 0o644))
}

type table struct {
	entries map[string]string
	sources sources
}

// addScope goes by the markers that clients are generated from. Subresources have none.
func (t *table) addScope(group, kind string, goType reflect.Type) {
	switch marked := t.sources.of(goType).marked[goType.Name()]; {
	case marked.has("genclient:nonNamespaced"):
		t.entries["scope/"+group+"/"+kind] = "Cluster"
	case marked.has("genclient"):
		t.entries["scope/"+group+"/"+kind] = "Namespaced"
	}
}

func (t *table) expression(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Pointer:
		return t.expression(goType.Elem())
	case reflect.Struct:
		return "@" + t.define(goType)
	case reflect.Slice:
		if goType.Elem().Kind() == reflect.Uint8 {
			return "byte"
		}
		return "[]" + t.expression(goType.Elem())
	case reflect.Map:
		return "{}" + t.expression(goType.Elem())
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float32, reflect.Float64:
		return "number"
	case reflect.Int32:
		return "int32"
	default:
		return "integer"
	}
}

func (t *table) define(goType reflect.Type) string {
	name := strings.ReplaceAll(strings.TrimPrefix(goType.PkgPath(), "k8s.io/"), "/", ".") + "." + goType.Name()
	if _, defined := t.entries[name]; defined {
		return name
	}
	if readsOwnJSON(goType) {
		t.entries[name] = "=" + customKind(goType.Name())
		return name
	}
	t.entries[name] = "{}" // also ends recursion
	if fields := t.fields(goType); len(fields) > 0 {
		t.entries[name] = strings.Join(fields, " ")
	}
	return name
}

func readsOwnJSON(goType reflect.Type) bool {
	return reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// customKind returns the kind of a type that reads its own JSON.
func customKind(name string) string {
	switch name {
	case "Quantity":
		return "quantity"
	case "IntOrString":
		return "integer-or-string"
	case "Time", "MicroTime":
		return "date-time"
	case "Duration":
		return "string"
	}
	return "any"
}

func (t *table) fields(goType reflect.Type) []string {
	var words []string
	for field := range goType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			words = append(words, t.fields(field.Type)...)
		case name != "" && name != "-":
			marked := t.sources.of(goType).marked[goType.Name()+"."+field.Name]
			expression := t.expression(field.Type)
			word := name + ":" + expression + options(expression, field.Tag, marked) + t.enum(goType, field) + presence(goType, field, marked)
			if field.Type.Kind() == reflect.Pointer {
				word += ";pointer"
			}
			words = append(words, word)
		}
	}
	return words
}

func options(expression string, tag reflect.StructTag, marked markers) string {
	if defaults := marked["default"]; expression == "string" && len(defaults) == 1 && strings.HasPrefix(defaults[0], `"`) {
		return ";default=" + strings.Trim(defaults[0], `"`)
	}
	if !strings.HasPrefix(expression, "[]") {
		return ""
	}
	merges := strings.Contains(tag.Get("patchStrategy"), "merge")
	key, mapKeys := tag.Get("patchMergeKey"), marked["listMapKey"]
	switch {
	case slices.Contains(mapKeys, "protocol"), len(mapKeys) > 0 && (!merges || key == ""):
		return ";keys=" + strings.Join(mapKeys, ",")
	case merges && key != "":
		ties := slices.DeleteFunc(slices.Clone(mapKeys), func(other string) bool { return other == key })
		return strings.TrimSuffix(";keys="+key+";ties="+strings.Join(ties, ","), ";ties=")
	case merges || slices.Contains(marked["listType"], "set"):
		return ";set"
	}
	return ""
}
