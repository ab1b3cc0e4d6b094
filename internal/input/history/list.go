package history

import (
	"context"
	"path"
	"path/filepath"
	"strings"
)

// file is an entry of a commit or of the index.
type file struct {
	mode, id, name string
	// skipped is the index's skip-worktree bit, which a sparse checkout sets.
	skipped bool
}

func (f file) isSubmodule() bool { return f.mode == "160000" }
func (f file) isLink() bool      { return f.mode == "120000" }

func listCommit(ctx context.Context, g git, commit string) ([]file, error) {
	records, err := g.records(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	files := make([]file, len(records))
	for i, record := range records {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // mode, type and ID
		files[i] = file{mode: fields[0], id: fields[2], name: name}
	}
	return files, err
}

func listIndex(ctx context.Context, g git) ([]file, error) {
	records, err := g.records(ctx, "ls-files", "-z", "-t", "--stage")
	files := make([]file, len(records))
	for i, record := range records {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // tag, mode, ID and stage
		files[i] = file{mode: fields[1], id: fields[2], name: name, skipped: fields[0] == "S"}
	}
	return files, err
}

// missingSubmodules returns those of an index that are not checked out, at any depth. The index is that of the
// directory prefix.
func missingSubmodules(ctx context.Context, top, prefix string, files []file) ([]string, error) {
	var missing []string
	for _, f := range files {
		if !f.isSubmodule() || f.skipped {
			continue
		}
		name := path.Join(prefix, f.name)
		if !exists(filepath.Join(top, name, ".git")) {
			missing = append(missing, name)
			continue
		}
		own, err := listIndex(ctx, git{dir: filepath.Join(top, name)})
		if err != nil {
			return nil, err
		}
		nested, err := missingSubmodules(ctx, top, name, own)
		if err != nil {
			return nil, err
		}
		missing = append(missing, nested...)
	}
	return missing, nil
}
