package cli

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/output/pack"
)

// inputs are the arguments that say what to render. Every command that renders has them.
type inputs struct {
	file, input, ref, report string
	sources, schemas, set    []string
	strict, allowRemoteBases bool
	// outputs are further files that the command writes.
	outputs []string
	// againstRef is the ref of a second render, and cache what the two share. Both are optional.
	againstRef string
	cache      *load.Cache
	// checkout is where the files are read from, and shared what many PatchSets share. Both are optional.
	checkout history.Checkout
	shared   *project.Shared
	// everyValue asks which of a chart's values go unread.
	everyValue bool
}

func (in *inputs) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&in.file, "file", "f", project.DefaultFile, "the `FILE` with the PatchSet")
	flags.StringVar(&in.ref, "ref", "", "take the main source at this branch, tag, commit or chart version (`REF`)")
	flags.StringArrayVar(&in.set, "set", nil, "give a variable a value: `NAME=VALUE`")
	flags.StringVar(&in.report, "report", "", "write a JSON report to `FILE`, even if the render fails")
	in.bindCommon(cmd)
}

// bindCommon binds the flags that also make sense for many PatchSets at once.
func (in *inputs) bindCommon(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&in.sources, "source", nil, "read a source from a directory: `[KIND/]NAME=DIR`")
	bindSchemas(cmd, &in.schemas)
	cmd.Flags().BoolVar(&in.strict, "strict", false, "treat warnings as errors")
	bindRemoteBases(cmd, &in.allowRemoteBases)
}

func bindSchemas(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "schemas", nil, "also use the CRDs or OpenAPI documents at `PATH`")
}

func bindRemoteBases(cmd *cobra.Command, allow *bool) {
	cmd.Flags().BoolVar(allow, "allow-remote-bases", false, "let kustomizations fetch remote resources")
}

// takeInput sets INPUT from what is left of the arguments.
func (in *inputs) takeInput(args []string) {
	if len(args) > 0 {
		in.input = args[0]
	}
}

func pairs(flag string, values []string) (map[string]string, error) {
	parsed := map[string]string{}
	for _, pair := range values {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return nil, usagef("--%s needs a name, an = and a value", flag) // the text given may be a secret
		}
		parsed[name] = value
	}
	return parsed, nil
}

func localEntries(paths []string) []tree.Entry { return entriesOf(history.Checkout{}, paths) }

func entriesOf(checkout history.Checkout, paths []string) []tree.Entry {
	var entries []tree.Entry
	for _, path := range paths {
		if path != "" {
			entries = append(entries, checkout.Entry(path))
		}
	}
	return entries
}

// run is one render, and what it was made from.
type run struct {
	*pack.Packed
	sources *project.Sources
}

// result returns nil for no run.
func (r run) result() *render.Result {
	if r.Packed == nil {
		return nil
	}
	return r.Result
}

// render returns an error only for wrong usage. Any other fault is in the result, and so in the report.
func (in *inputs) render(cmd *cobra.Command) (run, error) {
	job, sources, err := in.load(cmd)
	if err != nil {
		return run{}, err
	}
	return run{Packed: pack.Result(render.Render(cmd.Context(), job)), sources: sources}, nil
}

// checkUsage finds the faults of the flags that need no file.
func (in *inputs) checkUsage() error {
	_, dirsErr := pairs("source", in.sources)
	_, valuesErr := pairs("set", in.set)
	return cmp.Or(dirsErr, valuesErr)
}

func (in *inputs) load(cmd *cobra.Command) (*render.Job, *project.Sources, error) {
	if err := in.checkUsage(); err != nil {
		return nil, nil, err
	}
	read, err := project.Read(in.checkout.Entry(in.file))
	if err != nil {
		return render.Failed(err), nil, nil
	}
	request, sources := in.request(cmd, read)
	_, mainIsDir := sources.Dirs.For(read.MainKey())
	if in.ref != "" && (read.Definition.Spec.SourceRef == nil || in.input != "" || mainIsDir) {
		return nil, nil, usagef("a ref is for a main source that is fetched: a GitRepository, OCIRepository or HelmChart in %s, without INPUT or --source", in.file)
	}
	return load.Load(cmd.Context(), request), sources, nil
}

// request takes it that checkUsage has passed.
func (in *inputs) request(cmd *cobra.Command, read *project.Project) (load.Request, *project.Sources) {
	dirs, _ := pairs("source", in.sources)
	for name, dir := range dirs {
		dirs[name] = in.checkout.Path(dir)
	}
	sources := &project.Sources{
		Project: read, Fetcher: newFetcher(cmd), Dirs: dirs, Ref: cmp.Or(in.againstRef, in.ref), Checkout: in.checkout.Root, Shared: in.shared,
	}
	request := sources.Request()
	request.Set, _ = pairs("set", in.set)
	request.Schemas, request.Outputs = entriesOf(in.checkout, in.schemas), entriesOf(in.checkout, append(slices.Clip(in.outputs), in.report))
	request.Strict, request.AllowRemoteBases, request.Cache, request.EveryValue = in.strict, in.allowRemoteBases, in.cache, in.everyValue
	if in.input == "-" {
		request.Main = load.Stdin{Reader: cmd.InOrStdin()}
	} else if in.input != "" {
		request.Main = load.Path(in.checkout.Entry(in.input))
	}
	return request, sources
}

func newFetcher(cmd *cobra.Command) *fetch.Fetcher {
	fetcher := &fetch.Fetcher{CacheDir: os.Getenv(fetch.CacheVariable), Client: http.DefaultClient, Progress: io.Discard}
	if isTerminal(cmd.ErrOrStderr()) {
		fetcher.Progress = cmd.ErrOrStderr()
	}
	return fetcher
}
