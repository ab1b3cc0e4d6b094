package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// dieVariable makes a child process end at once, as one does that the system kills.
const dieVariable = "PATCHSET_TEST_CHILD_DIES"

func TestMain(m *testing.M) {
	if os.Getenv(dieVariable) != "" {
		os.Exit(1)
	}
	load.ServeChild()
	os.Exit(m.Run())
}

func requestFor(t *testing.T, spec string, files fixture.Files) load.Request {
	files["patchset.yaml"] = fixture.PatchSet("a", spec)
	patchSet, err := project.Read(tree.Local(filepath.Join(files.Write(t), "patchset.yaml")))
	require.NoError(t, err)
	request := (&project.Sources{Project: patchSet}).Request()
	request.Cache = load.NewCache(1 << 20)
	return request
}

func TestAChildThatDiesIsAnErrorAndCanBeRetried(t *testing.T) {
	request := requestFor(t, "  path: base\n", fixture.Files{"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": fixture.ConfigMap("a", "1")})
	t.Setenv(dieVariable, "yes")
	_, err := pipeline.Run(t.Context(), request)
	require.ErrorContains(t, err, "ended without an answer")

	t.Setenv(dieVariable, "")
	result, err := pipeline.Run(t.Context(), request)
	require.NoError(t, err)
	assert.Len(t, result.Output, 1)
}

func TestAFaultThatAChildFindsIsADiagnostic(t *testing.T) {
	result, err := pipeline.Run(t.Context(), requestFor(t, "  path: base\n", fixture.Files{"base/kustomization.yaml": "resources: [missing.yaml]\n"}))
	require.NoError(t, err)
	assert.Contains(t, result.Diagnostics.Text(), "missing.yaml")
}

func TestASourceThatCannotBeRead(t *testing.T) {
	for cause, isError := range map[error]bool{fmt.Errorf("opening: %w", syscall.EMFILE): true, errors.New("no such tag"): false} {
		request := requestFor(t, "  sourceRef: {kind: GitRepository, name: a}\n", fixture.Files{})
		request.Resolve = func(context.Context, source.Key) (load.Source, error) { return load.Source{}, cause }
		result, err := pipeline.Run(t.Context(), request)
		if isError {
			require.ErrorIs(t, err, cause)
		} else {
			require.NoError(t, err)
			require.ErrorIs(t, result.Diagnostics, cause)
		}
	}
}
