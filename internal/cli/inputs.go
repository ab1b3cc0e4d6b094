package cli

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// inputs are the arguments that say what to render. Every command that renders has them.
type inputs struct {
	file, input, ref, report string
	sources, set             pairs
	schemas                  []string
	strict, allowRemoteBases bool
	capabilities             plan.Capabilities
	// output is a further file that the command writes.
	output string
}

func (in *inputs) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&in.file, "file", "f", project.DefaultFile, "the `FILE` with the PatchSet")
	flags.StringVar(&in.ref, "ref", "", "take the main source at this branch, tag, commit or chart version (`REF`)")
	flags.StringArrayVar((*[]string)(&in.set), "set", nil, "give a parameter, or else a variable, a value: `NAME=VALUE`")
	flags.StringVar(&in.report, "report", "", "write a JSON report to `FILE`, even if the render fails")
	in.bindCommon(cmd)
}

// bindCommon binds the flags that also make sense for many PatchSets at once.
func (in *inputs) bindCommon(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(&in.sources), "source", nil, "read a source from a directory: `[KIND/]NAME=DIR`")
	bindSchemas(cmd, &in.schemas)
	cmd.Flags().StringVar(&in.capabilities.KubeVersion, "kube-version", "", "template charts for this `VERSION` of Kubernetes")
	cmd.Flags().StringSliceVar(&in.capabilities.APIs, "api-versions", nil, "the further `APIS` that charts see, with commas between")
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

// pairs are the values of a flag that takes NAME=VALUE.
type pairs []string

func (p pairs) check(flag string) error {
	for _, pair := range p {
		if strings.Index(pair, "=") < 1 {
			return usagef("--%s needs a name, an = and a value", flag) // the text given may be a secret
		}
	}
	return nil
}

func (p pairs) byName() map[string]string {
	values := map[string]string{}
	for _, pair := range p {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}

func (in *inputs) checkUsage() error {
	if version := in.capabilities.KubeVersion; version != "" {
		if _, err := plan.KubeMinor(version); err != nil {
			return usagef("--kube-version: %v", err)
		}
	}
	return cmp.Or(in.sources.check("source"), in.set.check("set"))
}

func (in *inputs) workspace(cmd *cobra.Command) *workspace.Workspace {
	return workspace.New(workspace.Options{
		Fetcher: newFetcher(cmd), Dirs: in.sources.byName(), Set: in.set.byName(), Schemas: in.schemas, Outputs: []string{in.output, in.report},
		Strict: in.strict, AllowRemoteBases: in.allowRemoteBases, Capabilities: in.capabilities,
	})
}

func (in *inputs) selection(cmd *cobra.Command) workspace.Selection {
	return workspace.Selection{File: in.file, Input: in.input, Ref: in.ref, Reader: cmd.InOrStdin()}
}

// render returns an error only for wrong usage. Any other failure is in the result, and so in the report.
func (in *inputs) render(cmd *cobra.Command, files *workspace.Workspace) (workspace.Rendered, error) {
	if err := in.checkUsage(); err != nil {
		return workspace.Rendered{}, err
	}
	if !cmd.Flags().Changed("file") && workspace.IsPatchSetFile(in.input) {
		return workspace.Rendered{}, usagef("%[1]s is a PatchSet, and INPUT is the manifests to patch; write -f %[1]s", in.input)
	}
	if in.input != workspace.Stdin { // a read of standard input cannot be cancelled
		defer cancelOnInterrupt(cmd)()
	}
	rendered, err := files.Render(cmd.Context(), in.selection(cmd))
	if err != nil && !isUsageError(err) {
		return workspace.Rendered{Result: pipeline.Failed(err)}, nil
	}
	return rendered, err
}

// renderOrFail shows the diagnostics and writes the report. It fails unless there are manifests.
func (in *inputs) renderOrFail(cmd *cobra.Command) (workspace.Rendered, error) {
	rendered, err := in.render(cmd, in.workspace(cmd))
	if err != nil {
		return rendered, err
	}
	return rendered, in.finish(cmd, rendered.Packed.Result, func() *report.Report { return reportOn(rendered.Result) })
}

func newFetcher(cmd *cobra.Command) *fetch.Fetcher {
	fetcher := &fetch.Fetcher{CacheDir: os.Getenv(fetch.CacheVariable), Client: http.DefaultClient, Progress: io.Discard}
	if isTerminal(cmd.ErrOrStderr()) {
		fetcher.Progress = cmd.ErrOrStderr()
	}
	return fetcher
}
