package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/output/publish"
)

type publishCommand struct {
	inputs
	sourceURL, revision string
	insecure            bool
}

func newPublishCommand() *cobra.Command {
	var p publishCommand
	cmd := &cobra.Command{
		Use:   "publish oci://HOST/REPOSITORY:TAG [INPUT]",
		Short: "Push the patched manifests to a registry",
		Long: "Publish pushes the result as an artifact that a Flux OCIRepository and Argo CD's\n" +
			"OCI source both read, and prints its digest. The same inputs give the same\ndigest. Credentials are Docker's.",
		Example: "  patchset publish oci://registry.example/platform/capk:v0.1.10-1\n" +
			"  patchset publish oci://registry.example/capk:main upstream.yaml \\\n    --revision \"main@sha1:$(git rev-parse HEAD)\"",
		Args: cobra.RangeArgs(1, 2),
		RunE: action(p.run),
	}
	p.bind(cmd)
	cmd.Flags().StringVar(&p.sourceURL, "source-url", "", "the source annotation (default: the main source's `URL`)")
	cmd.Flags().StringVar(&p.revision, "revision", "", "the revision annotation (default: the main source's `REVISION`)")
	cmd.Flags().BoolVar(&p.insecure, "insecure", false, "use plain HTTP")
	return cmd
}

func (p *publishCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) == 2 && strings.HasPrefix(args[1], "oci://") {
		args = []string{args[1], args[0]}
	}
	destination, err := publish.ParseDestination(args[0], p.insecure)
	if err != nil {
		return workspace.UsageError{Err: err}
	}
	p.takeInput(args[1:])
	done, err := p.renderOrFail(cmd)
	if err != nil {
		return err
	}
	if strings.Contains(p.sourceURL, "://") { // a remote's URL in CI often holds a token
		p.sourceURL = download.Redact(p.sourceURL)
	}
	// What was not fetched has no address and no revision but its own content.
	local := "patchset:" + done.Sources.Definition.Name
	digest, err := publish.Push(cmd.Context(), destination, done.Manifests, map[string]string{
		publish.SourceAnnotation:   cmp.Or(p.sourceURL, done.Sources.MainURL, local),
		publish.RevisionAnnotation: cmp.Or(p.revision, done.Sources.MainRevision, done.Manifests.Digest()),
	})
	if err != nil {
		return err
	}
	return write(cmd, digest+"\n")
}
