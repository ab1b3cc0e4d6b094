package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
)

func containerPatch(body string, settings ...string) string {
	return fmt.Sprintf("containerPatches: [{patch: %q, %s}]", body, strings.Join(settings, ", "))
}

func podPatch(spec string, settings ...string) string {
	return fmt.Sprintf("podPatches: [{patch: %q, %s}]", "spec: {"+spec+"}", strings.Join(settings, ", "))
}

func TestListLossInKubernetesKinds(t *testing.T) {
	capabilities := func(list string) string { return "securityContext: {capabilities: {" + list + "}}" }
	terms := func(key string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: " + key + ", operator: Exists}]}]}}}"
	}
	check(t, map[string]rule{
		"flags":               {input: app("args: [--a]"), spec: patchApp("args: [--b]"), says: says("loses 1", "{$patch: flags}", "{$patch: replace}")},
		"flags of two words":  {input: app("args: [--a]"), spec: patchApp("args: [--b, c]"), says: says("{$patch: flags}", "words: 2")},
		"tolerations":         {input: pod("tolerations: [{key: a}]"), spec: patchSpec("tolerations: [{key: b}]"), says: says("{$patch: append}")},
		"node selector terms": {input: pod(terms("a")), spec: patchSpec(terms("b")), says: says("only one term")},
		"listLoss":            {input: app("args: [--a]"), spec: "listLoss: Warn, " + patchApp("args: [--b]"), want: app("args: [--b]"), says: says("warning:")},
		"clearing":            {input: app("args: [a], command: [b]"), spec: patchApp("args: [], command: null"), want: app("args: []")},
		"a longer list":       {input: app("args: [a]"), spec: patchApp("args: [b, a]"), want: app("args: [b, a]")},
		"dropping ALL":        {input: app(capabilities("drop: [NET_RAW]")), spec: patchApp(capabilities("drop: [ALL]")), want: app(capabilities("drop: [ALL]"))},
		"dropping less":       {input: app(capabilities("drop: [ALL]")), spec: patchApp(capabilities("drop: [NET_RAW]")), says: says("loses 1")},
	})
}

func TestAJSONPatchsAddLosesNothingInSilence(t *testing.T) {
	operation := func(op, path, value string) string {
		return patch("[{op: " + op + ", path: " + path + ", value: " + value + "}]")
	}
	input := pot("a: [1], b: {c: 1}")
	check(t, map[string]rule{
		"a list":        {input: input, spec: operation("add", "/spec/a", "[2]"), says: says("spec.a: replacing this list loses 1", "/-", "op: replace")},
		"listLoss":      {input: input, spec: "listLoss: Warn, " + operation("add", "/spec/a", "[2]"), want: pot("a: [2], b: {c: 1}"), says: says("warning:")},
		"a longer list": {input: input, spec: operation("add", "/spec/a", "[2, 1]"), want: pot("a: [2, 1], b: {c: 1}")},
		"an item":       {input: input, spec: operation("add", "/spec/a/0", "2"), want: pot("a: [2, 1], b: {c: 1}")},
		"on purpose":    {input: input, spec: operation("replace", "/spec/a", "[2]"), want: pot("a: [2], b: {c: 1}")},
		"a map":         {input: input, spec: operation("add", "/spec/b", "{d: 1}"), want: pot("a: [1], b: {d: 1}"), says: says("note:", "loses 1 key")},
		"inside a text": {input: pot("a: 'b: [1]'"), spec: patchSpec("a: {$patch: edit, merge: [{op: add, path: /b, value: [2]}]}"), says: says("loses 1")},
	})
}

func TestACommaInBracesCutsNoValueInSilence(t *testing.T) {
	for _, spec := range []string{
		`resources: [{objects: "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: a,hunter2}}"}]`,
		"resources: [{path: chart, helm: {namespace: a, values: {auth: {password: a,hunter2}}}}]",
		"patchesFrom: [{path: library.yaml, with: {PASSWORD: a,hunter2}}]",
		"parameters: [{name: AUTH, default: {password: a,hunter2}}]",
		"variables: {values: {PASSWORD: a,hunter2}}",
		patch("[{op: add, path: /spec/a, value: a,hunter2}]"),
	} {
		said := renderWith(t, pot(""), spec, nil).Diagnostics.Text()
		assert.Regexp(t, `^error: \S*patchset.yaml:\d.*without a value`, said, spec)
		assert.NotContains(t, said, "hunter2")
	}
}

func TestFlagsReachTheProgram(t *testing.T) {
	const inArgs, inCommand, remove = "args: [{$patch: flags}, --v=4]", "command: [{$patch: flags}, --v=4]", "[{$patch: flags}, {$patch: delete, flag: --a}]"
	const passes, passesAll = `sh, -c, 'run "$@"'`, `sh, -c, 'run "$0" "$@"'`
	gives := func(before, change, after string, settings ...string) rule {
		return rule{input: app(before), spec: containerPatch("{"+change+"}", settings...), want: app(after)}
	}
	refused := func(before, change, why string) rule {
		return rule{input: app(before), spec: containerPatch(change), says: says(why)}
	}
	check(t, map[string]rule{
		"a flag in command":     gives("command: [run, --v=1], args: [--b]", inArgs, "command: [run, --v=4], args: [--b]"),
		"a flag in args":        gives("command: [run], args: [--v=1]", inCommand, "command: [run], args: [--v=4]"),
		"a flag in both":        gives("command: [run, --v=1], args: [--v=2, --b]", inArgs, "command: [run, --v=4], args: [--b]").saying("note:"),
		"ifAbsent sees command": gives("command: [run, --v=1]", inArgs, "command: [run, --v=1]", ifAbsent),
		"gates in command":      gives("command: [run, --feature-gates=A=true]", "args: [{$patch: flags}, --feature-gates=B=true]", "command: [run, '--feature-gates=A=true,B=true']"),
		"a value in args":       refused("command: [run, --v], args: ['1']", inArgs, "plain word"),
		"a new command":         gives("command: [sh, -c, run, --v=1]", inArgs+", command: [{$patch: replace}, run]", "command: [run], args: [--v=4]"),
		"a delete in command":   gives("command: [run, --a], args: [--b]", "args: "+remove, "command: [run], args: [--b]"),
		"a delete in both":      gives("command: [run, --a], args: [--a, --b]", "args: "+remove+", command: "+remove, "command: [run], args: [--b]"),
		"no command":            gives("args: [--b]", inCommand, "args: [--b, --v=4]"),
		"no command line":       gives("", inCommand, "args: [--v=4]"),
		"a move":                gives("command: [run, --a]", "args: [{$patch: flags}, --a], command: "+remove, "command: [run], args: [--a]"),

		"a repeated flag": gives("args: [--v=a, --v=b]", inArgs, "args: [--v=4]").saying("note:", "drops upstream's other values"),
		"another key":     gives("args: [-c, a=1]", "args: [{$patch: flags}, {flag: -c, value: b=2, words: 2}]", "args: [-c, b=2]").saying("note:", "every -c"),
		"the same key":    gives("args: [--set=a=1]", "args: [{$patch: flags}, --set=a=2]", "args: [--set=a=2]"),

		"a space in one word":  gives("args: [--v 1, --b]", "args: [{$patch: flags}, --v 4]", "args: [--v 4, --b]"),
		"upstream's space":     gives("args: [--v 1, b]", inArgs, "args: [--v 4, b]"),
		"upstream's equals":    gives("args: [--v=1]", "args: [{$patch: flags}, --v 4]", "args: [--v=4]"),
		"flags as a value":     gives("args: [--extra, --v 1 --b 2]", inArgs, "args: [--extra, --v 1 --b 2, --v=4]"),
		"a space in a value":   gives("args: [--v=a b]", "args: [{$patch: flags}, --v=c d]", "args: [--v=c d]"),
		"gates after a space":  gives("args: [--feature-gates A=true]", "args: [{$patch: flags}, --feature-gates=B=true]", "args: ['--feature-gates A=true,B=true']"),
		"a delete of one word": gives("args: [--a 1, --b]", "args: "+remove, "args: [--b]"),

		"a script in args":         refused("command: [/bin/sh, -ec], args: [run]", inArgs, "shell script"),
		"a script in command":      refused("command: [bash, -c, run]", inCommand, "shell script"),
		"a script after options":   refused("command: [bash, -ceo, pipefail, --], args: ['cd $(dirname $0); run']", inArgs, "shell script"),
		"a script under tini":      refused("command: [tini, --, sh, -c, run]", inArgs, "shell script"),
		"a script under env":       refused("command: [/usr/bin/env, A=b, bash, -c, run]", inArgs, "shell script"),
		"awk's arguments":          refused(`command: [sh, -c, "awk '{print $2}' a; run"]`, inArgs, "shell script"),
		"a function's arguments":   refused(`command: [sh, -c, "f() {\n  echo ${1}\n}\nf a"]`, inArgs, "shell script"),
		"arguments for a function": gives(`command: [sh, -c, "# it's\nf() { run \"$@\"; }; f \"$@\" 'a'", sh]`, inArgs, `command: [sh, -c, "# it's\nf() { run \"$@\"; }; f \"$@\" 'a'", sh], args: [--v=4]`),
		"a script in a file":       gives("command: [sh, -e, run.sh, -c, a]", inArgs, "command: [sh, -e, run.sh, -c, a], args: [--v=4]"),
		"a script with its $0":     gives("command: ["+passes+", sh]", inArgs, "command: ["+passes+", sh], args: [--v=4]"),
		"a script without a $0":    gives("command: ["+passes+"]", "args: [{$patch: flags}, --v=4, --b]", "command: ["+passes+"], args: [sh, --v=4, --b]"),
		"a delete needs no $0":     {input: app("command: [" + passes + "]"), spec: containerPatch("args: " + remove), want: app("command: [" + passes + "]"), says: says("no effect")},
		"dashes as $0":             gives("args: ["+passes+", --, --v=1]", inArgs, "args: ["+passes+", --, --v=4]"),
		"a script that passes $0":  gives("command: ["+passesAll+"]", inArgs, "command: ["+passesAll+"], args: [--v=4]"),

		"tini":                   gives("command: [/sbin/tini, -g, --, run, --, a]", inCommand, "command: [/sbin/tini, -g, --, run, --v=4, --, a]"),
		"dumb-init":              gives("command: [dumb-init], args: [--, run, --v=1]", inArgs, "command: [dumb-init], args: [--, run, --v=4]"),
		"tini's own flag":        gives("command: [tini, -v, --, run]", "args: [{$patch: flags}, -v=4]", "command: [tini, -v, --, run], args: [-v=4]"),
		"the program's dashes":   gives("args: [dumb-init, run, --, a]", inArgs, "args: [dumb-init, run, --v=4, --, a]"),
		"the program is in args": gives("command: [tini, --], args: [run]", inCommand, "command: [tini, --], args: [run, --v=4]"),
		"any wrapper in command": gives("command: [wrap, --v=1, --], args: [run, --v=2]", inArgs, "command: [wrap, --v=1, --], args: [run, --v=4]"),
	})
}

func TestHintsProposeOnlyKeysThatThePatchKeeps(t *testing.T) {
	for name, row := range map[string]struct{ before, items, directive string }{
		"a known key":           {"{name: a, x: 1}, {name: b}", "{x: 2, name: a}", "{$patch: merge, $keys: [name]}"},
		"the first field":       {"{tint: blue, layers: 1}, {glaze: tin, layers: 2}", "{tint: blue, layers: 3}", "{$patch: merge, $keys: [tint]}"},
		"a new item":            {"{name: a, x: q}", "{x: q, name: b}", "{$patch: append}"},
		"old and new items":     {"{name: a, x: 1}, {name: b}", "{name: a, x: 2}, {name: c}", "{$patch: append, $keys: [name]}"},
		"a changed known key":   {"{type: a, x: 1}, {type: b, x: 2}", "{type: a, x: 1}, {type: c, x: 2}", "{$patch: append}"},
		"a changed first field": {"{host: a, zone: b}", "{host: c, zone: b}", "{$patch: append}"},
	} {
		result := renderWith(t, pot("a: ["+row.before+"]"), patchSpec("a: ["+row.items+"]"), nil)
		require.Len(t, result.Diagnostics, 1, name)
		assert.Contains(t, result.Diagnostics[0].Hint, "first in the patch's list: - "+row.directive+"\n", name)
		followed := renderWith(t, pot("a: ["+row.before+"]"), patchSpec("a: ["+row.directive+", "+row.items+"]"), nil)
		assert.NoError(t, followed.Diagnostics.Err(), name)
	}
}

func TestMessagesThatSaveARun(t *testing.T) {
	check(t, map[string]rule{
		"nested lists": {
			input: pot("a: [{name: x, b: [{name: z, c: [1]}]}]"), spec: patchSpec("a: [{name: x, b: [{name: z, c: [2]}]}]"),
			says: says("spec.a: replacing", "spec.a[name=x].b: replacing", "spec.a[name=x].b[name=z].c: replacing", `"spec.a[].b[].c"`),
		},
		"a container without a name": {input: app(""), spec: patchSpec("containers: [{tty: true}]"), says: says(`name: "*"`, "containerPatches")},
		"a mistyped $keys":           {input: pot("a: []"), spec: patchSpec("a: [{$patch: merge, $key: [name]}, {name: b}]"), says: says(`"$key"`, `did you mean "$keys"?`)},
		"keys without a $":           {input: pot("a: []"), spec: patchSpec("a: [{$patch: merge, keys: [name]}, {name: b}]"), says: says(`"keys"`, `did you mean "$keys"?`)},
		"a missing dash":             {input: pot("a: []"), spec: patchSpec("a: [{$patch: append, name: b}]"), says: says(`"name"`, "dash")},
		"an item that says merge":    {input: app("env: [{name: A}]"), spec: patchApp("env: [{$patch: merge, name: A, value: a}]"), want: app("env: [{name: A, value: a}]")},
	})
}

func TestMapsAreAddedAsOneRun(t *testing.T) {
	check(t, map[string]rule{
		"in a custom resource": {
			input: pot("a: [{b: 1}, {c: 1}]"), spec: patchSpec("a: [{$patch: append}, {c: 1}, {d: 1}, {c: 1}]"), want: pot("a: [{b: 1}, {c: 1}, {c: 1}, {d: 1}, {c: 1}]"),
		},
		"but only once": {
			input: pot("a: [{b: 1}, {c: 1}]"), spec: patchSpec("a: [{$patch: prepend}, {b: 1}, {c: 1}], d: 1"), want: pot("a: [{b: 1}, {c: 1}], d: 1"), says: says("note:", "$always"),
		},
		"not in Kubernetes' own lists": {
			input: pod("tolerations: [{key: a}]"), spec: patchSpec("tolerations: [{$patch: append}, {key: b}, {key: a}]"), want: pod("tolerations: [{key: a}, {key: b}]"),
		},
	})
}

func TestATolerationChangesItsSeconds(t *testing.T) {
	const forever = "{key: a, effect: NoExecute}"
	lasting := func(seconds string) string { return "{key: a, effect: NoExecute, tolerationSeconds: " + seconds + "}" }
	list := func(items string) string { return "tolerations: [" + items + "]" }
	changes := func(before, item, after string) rule {
		const containers = "containers: [{name: app, image: i}], "
		return rule{input: pod(containers + list(before)), spec: podPatch(list(item)), want: pod(containers + list(after))}
	}
	check(t, map[string]rule{
		"longer":               changes(lasting("60")+", {key: b}", lasting("600")+", {key: c}", lasting("600")+", {key: b}, {key: c}"),
		"for ever":             changes(lasting("60"), forever, forever),
		"no longer for ever":   changes(forever, lasting("60"), lasting("60")),
		"the default operator": changes(lasting("60"), "{key: a, operator: Equal, effect: NoExecute}", forever),
		"another effect":       changes("{key: a, effect: NoSchedule}", lasting("60"), "{key: a, effect: NoSchedule}, "+lasting("60")),
		"in a custom resource": {input: pot(list(lasting("60"))), spec: patchSpec(list(lasting("600"))), want: pot(list(lasting("600")))},
		"in an operator's Pod": {input: prometheus(list(lasting("60"))), spec: podPatch(list(lasting("600"))), want: prometheus(list(lasting("600")))},
	})
}

func TestPodsKeepTheirVolumes(t *testing.T) {
	with := func(volume string) string {
		return pod("containers: [{name: app, image: i}], volumes: [{name: a, " + volume + "}]")
	}
	changes := func(before, change, after string) rule {
		return rule{input: with(before), spec: podPatch("volumes: [{name: a, " + change + "}]"), want: with(after)}
	}
	refused := func(before, change string) rule {
		return rule{input: with(before), spec: podPatch("volumes: [{name: a, " + change + "}]"), says: says(`volume "a"`, "$patch: replace")}
	}
	mounting := func(mount string) string {
		return pod("containers: [{name: app, image: i, volumeMounts: [{" + mount + "}]}], volumes: [{name: a}, {name: b}]")
	}
	own := mounting("name: a, mountPath: /etc/a")
	claiming := object("apps/v1", "StatefulSet", "spec: {volumeClaimTemplates: [{metadata: {name: a}}], template: {spec: {containers: [{name: app}]}}}")
	check(t, map[string]rule{
		"a claim template":       {input: claiming, spec: podPatch("volumes: [{name: a, emptyDir: {}}]"), says: says(`volume "a", from volumeClaimTemplates`)},
		"a claim under ifAbsent": {input: claiming, spec: podPatch("volumes: [{name: a, emptyDir: {}}]", ifAbsent), want: claiming},
		"another kind":           refused("secret: {secretName: s}", "configMap: {name: c}"),
		"another ConfigMap":      refused("configMap: {name: own}", "configMap: {name: c}"),
		"the default source":     refused("", "hostPath: {path: /a}"),
		"a setting":              changes("emptyDir: {sizeLimit: 1Gi}", "emptyDir: {sizeLimit: 2Gi}", "emptyDir: {sizeLimit: 2Gi}"),
		"the same source":        changes("configMap: {name: c}", "configMap: {name: c, optional: true}", "configMap: {name: c, optional: true}"),
		"on purpose":             changes("emptyDir: {}", "$patch: replace, hostPath: {path: /a}", "hostPath: {path: /a}"),
		"an ordinary patch":      {input: with("emptyDir: {}"), spec: patchSpec("volumes: [{name: a, hostPath: {path: /a}}]"), want: with("hostPath: {path: /a}")},
		"a mount":                {input: own, spec: containerPatch("volumeMounts: [{name: b, mountPath: /etc/a}]"), says: says(`volume "a" at /etc/a`, "$patch: replace")},
		"spelled otherwise":      {input: own, spec: containerPatch("volumeMounts: [{name: b, mountPath: /etc/a/}]"), says: says(`volume "a" at /etc/a`)},
		"by a wildcard":          {input: own, spec: containerPatch("volumeMounts: [{$glob: true, name: b, mountPath: '/etc/*'}]"), says: says(`volume "a" at /etc/a`)},
		"a mount on purpose":     {input: own, spec: containerPatch("volumeMounts: [{$patch: replace, name: b, mountPath: /etc/a}]"), want: mounting("name: b, mountPath: /etc/a")},
		"a mount's setting":      {input: own, spec: containerPatch("volumeMounts: [{mountPath: /etc/a, readOnly: true}]"), want: mounting("name: a, mountPath: /etc/a, readOnly: true")},
		"skipped without a note": {input: own, spec: containerPatch("volumeMounts: [{name: b, mountPath: /etc/a/}]", ifAbsent), want: own},
		"ifAbsent skips them":    {input: own, spec: containerPatch("volumeMounts: [{name: b, mountPath: /etc/a, subPath: ca.crt}]", ifAbsent), want: own},
	})
}

func TestVariablesFromEnvFrom(t *testing.T) {
	const addition = "env: [{name: LIST, value: {$patch: edit, add: [b]}}]"
	source := func(kind, name, data string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s}, data: {%s}}\n", kind, name, data)
	}
	gives := func(sources, envFrom, spec, env string) rule {
		envFrom = "envFrom: [" + envFrom + "]"
		return rule{input: fixture.Stream(sources, app(envFrom)), spec: spec, want: fixture.Stream(sources, app(envFrom+env))}
	}
	one, ref := source("ConfigMap", "one", "LIST: a"), "{configMapRef: {name: one}}"
	input := fixture.Stream(one, app("envFrom: ["+ref+"]"))
	check(t, map[string]rule{
		"an edit":           gives(one, ref, containerPatch(addition), ", env: [{name: LIST, value: 'a,b'}]"),
		"an ordinary patch": gives(one, ref, patchApp(addition), ", env: [{name: LIST, value: 'a,b'}]"),
		"the last source":   gives(fixture.Stream(one, source("ConfigMap", "two", "LIST: z")), ref+", {configMapRef: {name: two}}", containerPatch(addition), ", env: [{name: LIST, value: 'z,b'}]"),
		"a prefix":          gives(source("ConfigMap", "one", "ST: a, LIST: z"), "{prefix: LI, configMapRef: {name: one}}", containerPatch(addition), ", env: [{name: LIST, value: 'a,b'}]"),
		"another namespace": {
			input: fixture.Stream(source("ConfigMap", "one, namespace: a", "LIST: a"), strings.Replace(app("envFrom: ["+ref+"]"), "kiln", "kiln, namespace: b", 1)), spec: containerPatch(addition),
			want: fixture.Stream(source("ConfigMap", "one, namespace: a", "LIST: a"), strings.Replace(app("envFrom: ["+ref+"], env: [{name: LIST, value: b}]"), "kiln", "kiln, namespace: b", 1)),
		},
		"dollars stay literal": gives(source("ConfigMap", "one", "LIST: '$(A)$$x$y'"), ref, containerPatch(addition), ", env: [{name: LIST, value: '$$(A)$$$$x$y,b'}]"),
		"nothing to add":       gives(source("ConfigMap", "one", "LIST: b"), ref, containerPatch(addition, "optional: true"), ""),
		"ifAbsent":             gives(one, ref, containerPatch("env: [{name: LIST, value: z}, {name: NEW}]", ifAbsent), ", env: [{name: NEW}]"),
		"a plain value":        gives(one, ref, containerPatch("env: [{name: LIST, value: z}]"), ", env: [{name: LIST, value: z}]"),
		"env wins":             {input: fixture.Stream(one, app("envFrom: ["+ref+"], env: [{name: LIST}]")), spec: containerPatch(addition), want: fixture.Stream(one, app("envFrom: ["+ref+"], env: [{name: LIST, value: b}]"))},
		"a source of the same patch": {
			input: fixture.Stream(one, app("")), spec: containerPatch("{" + addition + ", envFrom: [" + ref + "]}"), want: fixture.Stream(one, app("envFrom: ["+ref+"], env: [{name: LIST, value: 'a,b'}]")),
		},
		"a patched source": {
			input: input, spec: "patches: [{target: {name: one}, patch: 'data: {LIST: z}'}], " + containerPatch(addition),
			want: fixture.Stream(source("ConfigMap", "one", "LIST: z"), app("envFrom: ["+ref+"], env: [{name: LIST, value: 'z,b'}]")),
		},
		"a source that is patched too late": {
			input: input, says: says("ConfigMap/one", "data.LIST", `"copy"`, "before"),
			spec: fmt.Sprintf("patches: [{name: copy, target: {kind: Pod}, patch: %q}, {target: {name: one}, patch: 'data: {LIST: z}'}]", "spec: {containers: [{name: app, "+addition+"}]}"),
		},
		"a Secret": {input: fixture.Stream(source("Secret", "one", "LIST: YQ=="), app("envFrom: [{secretRef: {name: one}}]")), spec: containerPatch(addition), says: says("Secret/one", "$(LIST)")},
	})
}

func TestIfAbsentLeavesRootContainersRunnable(t *testing.T) {
	const nonRoot, root = "securityContext: {runAsNonRoot: true}", "securityContext: {runAsUser: 0}"
	with := func(ofPod, ofContainer string) string {
		return pod("containers: [{name: app, image: i, " + ofContainer + "}], " + ofPod)
	}
	leaves := func(input, spec string) rule { return rule{input: input, spec: spec, want: input} }
	check(t, map[string]rule{
		"the container's user":       leaves(with("", root), containerPatch(nonRoot, ifAbsent)),
		"the pod's user":             leaves(with(root, ""), containerPatch(nonRoot, ifAbsent)),
		"in an ordinary patch":       leaves(with(root, ""), patchApp(nonRoot, ifAbsent)),
		"a pod with one root":        leaves(with("", root), podPatch(nonRoot, ifAbsent)),
		"a root pod":                 leaves(with(root, ""), podPatch(nonRoot, ifAbsent)),
		"other fields are filled in": {input: with("", root), spec: containerPatch("securityContext: {runAsNonRoot: true, runAsGroup: 1}", ifAbsent), want: with("", "securityContext: {runAsUser: 0, runAsGroup: 1}")},
		"a container overrides the pod": {
			input: with(root, "securityContext: {runAsUser: 1}"), spec: containerPatch(nonRoot, ifAbsent), want: with(root, "securityContext: {runAsUser: 1, runAsNonRoot: true}"),
		},
		"a container opts out": {
			input: with("", "securityContext: {runAsUser: 0, runAsNonRoot: false}"), spec: podPatch(nonRoot, ifAbsent), want: with(nonRoot, "securityContext: {runAsUser: 0, runAsNonRoot: false}"),
		},
	})
}

func TestIfAbsentKeepsWhatAContainerInherits(t *testing.T) {
	context := func(fields string) string { return "securityContext: {" + fields + "}" }
	with := func(ofPod, ofContainer string) string {
		return pod("containers: [{name: app, image: i, " + ofContainer + "}], " + context(ofPod))
	}
	leaves := func(input, spec string) rule { return rule{input: input, spec: spec, want: input} }
	own, user := context("runAsUser: 1"), context("runAsUser: 2")
	sidecar := "{name: b, image: i, " + user + "}"
	check(t, map[string]rule{
		"a user":               leaves(with("runAsUser: 1", ""), containerPatch(user, ifAbsent)),
		"in an ordinary patch": leaves(with("runAsUser: 1", ""), patchApp(user, ifAbsent)),
		"a profile":            leaves(with("seccompProfile: {type: Unconfined}", ""), containerPatch(context("seccompProfile: {type: RuntimeDefault}"), ifAbsent)),
		"root stays runnable":  leaves(with("runAsUser: 0", ""), containerPatch(context("runAsUser: 2, runAsNonRoot: true"), ifAbsent)),
		"an operator's Pod":    leaves(prometheus(own), containerPatch(user, ifAbsent)),
		"a workflow":           leaves(pot(own+", templates: [{container: {image: i}}]"), containerPatch(user, ifAbsent)),
		"the rest is filled in": {
			input: with("runAsUser: 1", ""), spec: containerPatch(context("runAsUser: 2, runAsGroup: 2"), ifAbsent), want: with("runAsUser: 1", context("runAsGroup: 2")),
		},
		"a new container keeps its own": {
			input: with("runAsUser: 1", ""), spec: podPatch("containers: ["+sidecar+"]", ifAbsent), want: pod("containers: [{name: app, image: i}, " + sidecar + "], " + own),
		},
		"one patch fills both": {
			input: app(""), spec: podPatch(own+", containers: [{name: app, "+user+"}]", ifAbsent), want: with("runAsUser: 1", user),
		},
	})
}

func TestContainersWithDefaultsInTheirResource(t *testing.T) {
	const addition, list = "env: [{name: LIST, value: {$patch: edit, add: [b]}}]", "env: [{name: LIST, value: a}]"
	task := func(template, step string) string {
		return pot("stepTemplate: {" + template + "}, steps: [{name: s, image: i, " + step + "}]")
	}
	override := func(container string) string {
		return pot("resources: {limits: {memory: 4Gi}}, override: {spec: {containers: [{" + container + "}]}}")
	}
	limits := containerPatch("resources: {limits: {memory: 1Gi, cpu: 1}}", ifAbsent)
	check(t, map[string]rule{
		"an edit starts from the template": {input: task(list, ""), spec: containerPatch(addition), want: task(list, "env: [{name: LIST, value: 'a,b'}]")},
		"the step's own value wins":        {input: task(list, "env: [{name: LIST, value: z}]"), spec: containerPatch(addition), want: task(list, "env: [{name: LIST, value: 'z,b'}]")},
		"no text in the template":          {input: task("env: [{name: LIST, valueFrom: {fieldRef: {fieldPath: a}}}]", ""), spec: containerPatch(addition), says: says("inherits", "valueFrom")},
		"ifAbsent leaves a variable":       {input: task(list, ""), spec: containerPatch("env: [{name: LIST, value: z}, {name: NEW}]", ifAbsent), want: task(list, "env: [{name: NEW}]")},
		"an empty list gives nothing":      {input: task("env: []", ""), spec: containerPatch(list, ifAbsent), want: task("env: []", list)},
		"ifAbsent leaves a field":          {input: task("workingDir: /a", ""), spec: containerPatch("workingDir: /b", ifAbsent), want: task("workingDir: /a", "")},
		"a plain patch overrides":          {input: task("workingDir: /a", ""), spec: containerPatch("workingDir: /b"), want: task("workingDir: /a", "workingDir: /b")},
		"an operator's container":          {input: override("name: pot"), spec: limits, want: override("name: pot, resources: {limits: {cpu: 1}}")},
		"a sidecar inherits nothing":       {input: override("name: reloader"), spec: limits, want: override("name: reloader, resources: {limits: {memory: 1Gi, cpu: 1}}")},
	})
}

func TestKeysWithoutAValue(t *testing.T) {
	check(t, map[string]rule{
		"in a custom resource": {input: pot(""), spec: patchSpec("a: b,c"), says: says(`"c"`, "quotes")},
		"in labels":            {input: pot(""), spec: patch("metadata: {labels: {a: b,c}}", "optional: true"), says: says(`"c"`)},
		"named like a field":   {input: app(""), spec: "validation: Ignore, " + patchApp("workingDir: a,tty"), says: says(`"tty"`)},
		"in Helm values":       {input: pot(""), spec: patchSpec("values: {$patch: replace, a: b,c}"), says: says(`"c"`)},
		"in an edit":           {input: holding("a: 1\n"), spec: editing("merge: {a: b,c}"), says: says(`"c"`)},
		"in a JSON operation":  {input: pot(""), spec: patch("[{op: add, path: /spec/a, value: b,c}]"), says: says("without a value")},
		"in a JSON value":      {input: pot(""), spec: patch("[{op: add, path: /spec/a, value: {b: c,d}}]"), says: says("without a value")},
		"one that removes":     {input: pot("a: 1, b: 1"), spec: patchSpec("a: "), want: pot("b: 1"), says: says("note:")},
	})
	secret := object("v1", "Secret", `stringData: {a: "b: c"}`)
	for _, body := range []string{
		"stringData: {a: x,hunter2}", "{stringData: {a: x},hunter2}", "stringData: {a: {$patch: edit, merge: {b: x,hunter2}}}", "stringData: {a: {$patch: edit, append: x,hunter2}}",
		"[{op: add, path: /stringData/a, value: x,hunter2}]",
	} {
		result := renderWith(t, secret, patch(body), nil)
		assert.NotEmpty(t, result.Diagnostics.Only(diag.Error), body)
		assert.NotContains(t, toJSON(t, report.New(result.Result, result.Manifests)), "hunter", body)
	}
}

func TestBooleansAreSpelledForFlux(t *testing.T) {
	crd := potCRD("a: {type: array, items: {type: boolean}}")
	check(t, map[string]rule{
		"a built-in kind": {input: app(""), spec: patchApp("tty: yes"), want: app("tty: true"), text: "tty: true"},
		"a JSON patch": {
			input: app(""), spec: patch("[{op: add, path: /spec/containers/0/securityContext, value: {privileged: off}}]"), want: app("securityContext: {privileged: false}"), text: "privileged: false",
		},
		"a CRD":                  {input: fixture.Stream(crd, pot("")), spec: patchSpec("a: [on]"), want: fixture.Stream(crd, pot("a: [true]")), text: "- true"},
		"a resource's container": {input: pot("containers: [{name: app}]"), spec: patchApp("tty: on"), want: pot("containers: [{name: app, tty: true}]"), text: "tty: true"},
		"no schema":              {input: pot(""), spec: patchSpec("jit: off"), want: pot("jit: off"), text: "jit: off"},
	})
}
