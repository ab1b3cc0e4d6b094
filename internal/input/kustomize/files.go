package kustomize

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// guardedFiles is the file system that kustomize sees. It confines each read to the source, enforces
// the limits, and inspects each file before kustomize can act on it.
type guardedFiles struct {
	filesys.FileSystem
	request
	// dir is the directory to build, and absolute is its path as passed to kustomize.
	dir      tree.Entry
	absolute string
	usage    *limit.Usage
	remotes  remoteGuard
	size     int64
	// refusal is the first error of the guard, which takes precedence over kustomize's.
	refusal error
	// generated stands in for the file at its absolute name, which need not exist.
	generated manifest.File
	// read names the files read so far, and encrypted is true if one of them has SOPS ciphertext.
	read      []string
	encrypted bool
}

func (g *guardedFiles) entry(name string) tree.Entry {
	relative, err := filepath.Rel(g.absolute, name)
	e := g.dir.Child(relative)
	// Kustomize clones a remote base into a temporary directory of this name.
	isClone := g.AllowRemoteBases && !e.IsInside() && strings.Contains(name, string(filepath.Separator)+"kustomize-")
	if err != nil || isClone {
		return tree.Local(name)
	}
	return e
}

func (g *guardedFiles) refuse(err error) error {
	if g.refusal == nil {
		g.refusal = err
	}
	return err
}

func (g *guardedFiles) checkAccess(e tree.Entry) error {
	if g.refusal != nil {
		return g.refusal
	}
	if !e.IsInside() {
		return g.refuse(fmt.Errorf("%s: a kustomization names %s, which %w", g.dir.Name, e.Name, tree.ErrOutside))
	}
	if _, err := e.Stat(); errors.Is(err, tree.ErrOutside) || errors.Is(err, tree.ErrNotCheckedOut) {
		return g.refuse(err)
	}
	return nil
}

func (g *guardedFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if err := g.checkAccess(g.entry(name)); err != nil {
		return "", "", err
	}
	if name == g.generated.Name {
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return g.FileSystem.CleanedAbs(name)
}

func (g *guardedFiles) ReadFile(name string) ([]byte, error) {
	e := g.entry(name)
	if err := errors.Join(g.checkAccess(e), g.usage.Files.Spend(1)); err != nil {
		return nil, g.refuse(fmt.Errorf("%s: %w", g.dir.Name, err))
	}
	if name == g.generated.Name {
		return g.inspect(name, e, manifest.File{Name: e.Name, Data: g.generated.Data})
	}
	file, err := e.Read(g.usage)
	if errors.Is(err, limit.ErrExceeded) {
		return nil, g.refuse(err)
	}
	if err != nil {
		return nil, err
	}
	g.size += int64(len(file.Data))
	g.read = append(g.read, e.Name)
	g.encrypted = g.encrypted || strings.Contains(file.Data, "ENC[AES256_GCM,")
	return g.inspect(name, e, file)
}

// inspect checks a file for remote references, and returns the bytes to give to kustomize.
func (g *guardedFiles) inspect(name string, e tree.Entry, file manifest.File) ([]byte, error) {
	isKustomization := tree.IsKustomizationName(path.Base(e.Name))
	isData := g.remotes.isData(e) && !isKustomization
	if fields, has := g.Overrides[filepath.Dir(name)]; has && isKustomization {
		var err error
		if file, err = withFields(file, fields); err != nil {
			return nil, g.refuse(err)
		}
	}
	text, err := file.Text()
	if err == nil {
		err = g.remotes.inspect(e, text, isKustomization, g.usage)
	} else if isData {
		err = nil
	}
	if err != nil {
		return nil, g.refuse(err)
	}
	if isData {
		return []byte(file.Data), nil // a generator takes any bytes, and must get them as they are
	}
	if g.AsSaved {
		text, _ = file.Decoded() // it cannot fail where Text succeeded
	}
	return []byte(text), nil
}

// Kustomize's errors quote their input, which may be a Secret. A plugin's configuration is
// delimited by backticks. For any other quotation only the start is recognizable, so the rest of the message is cut.
var (
	quotedSettings = regexp.MustCompile("(?s) with config: `.*`:")
	quotedInput    = regexp.MustCompile("(?s)(\\[patch: |literal source|in object|map\\[|unknown anchor|!!\\w+ `|\\b(?:apiVersion|stringData|data): |\\{\"|invalid utf8|is not a valid key).*")
)

func (g *guardedFiles) redact(err error) string {
	if strings.Contains(err.Error(), "must specify --enable-helm") {
		return "helmCharts need --enable-helm, which neither Flux nor PatchSet has; patchset init --from-kustomization turns them into helm inputs"
	}
	text := quotedSettings.ReplaceAllString(err.Error(), ":")
	text = quotedInput.ReplaceAllString(text, "$1 (the rest may quote a Secret; kustomize build shows it)")
	if root := g.Dir.Root; root != "" {
		text = strings.ReplaceAll(text, root, g.entry(root).Name)
	}
	return strings.ReplaceAll(text, "\n", " ")
}
