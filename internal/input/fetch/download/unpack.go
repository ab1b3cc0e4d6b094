package download

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	fluxtar "github.com/fluxcd/pkg/tar"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Unpack unpacks a .tar.gz into a directory. Symbolic links are left out, as Flux leaves them out;
// an entry or link that leaves the archive is refused.
func Unpack(archive io.Reader, dir string) error { return unpack(archive, dir, false) }

// UnpackLayer is Unpack for a layer that Flux would extract, where any symlink is skipped rather than refused.
func UnpackLayer(archive io.Reader, dir string) error { return unpack(archive, dir, true) }

func unpack(archive io.Reader, dir string, anyLink bool) error {
	usage := limit.NewUsage()
	var refusal error
	stop := &stoppable{reader: archive, cause: &refusal}
	skip := func(name string, info fs.FileInfo) bool {
		isLink := info.Mode()&fs.ModeSymlink != 0
		if isLink && anyLink {
			refusal = cmp.Or(refusal, usage.Files.Spend(1))
		} else {
			refusal = cmp.Or(refusal, checkEntry(name, info, usage))
		}
		return refusal != nil || isLink
	}
	err := fluxtar.Untar(stop, dir, fluxtar.WithMaxUntarSize(fluxtar.UnlimitedUntarSize), fluxtar.WithFilter(skip))
	if refusal != nil {
		err = refusal
	}
	if _, isDisk := errors.AsType[*fs.PathError](err); err == nil || isDisk {
		return err
	}
	return fmt.Errorf("the archive is %w: %w", ErrRefused, err)
}

func checkEntry(name string, info fs.FileInfo, usage *limit.Usage) error {
	header, _ := info.Sys().(*tar.Header)
	switch {
	case header.Typeflag == tar.TypeLink:
		return fmt.Errorf("%s is a hard link; pack it with tar --hard-dereference", name)
	case header.Typeflag == tar.TypeSymlink && (path.IsAbs(header.Linkname) || !filepath.IsLocal(path.Join(path.Dir(name), header.Linkname))):
		return fmt.Errorf("the link %s leaves it", name)
	}
	if err := usage.Files.Spend(1); err != nil {
		return err
	}
	if err := usage.Input.Spend(header.Size); err != nil {
		return fmt.Errorf("with %s, %w", name, err)
	}
	return nil
}

// stoppable ends an archive early: the library would otherwise inflate all that it is told to skip.
type stoppable struct {
	reader io.Reader
	cause  *error
}

func (s *stoppable) Read(buffer []byte) (int, error) {
	if *s.cause != nil {
		return 0, *s.cause
	}
	return s.reader.Read(buffer)
}

// ReadArchive returns the files of a .tar.gz, under the rules of Unpack.
func ReadArchive(archive io.Reader, usage *limit.Usage) ([]manifest.File, error) {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return nil, err
	}
	var files []manifest.File
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, io.LimitReader(unzipped, usage.Input.Left())) // the checksum is at the end
			return files, err
		}
		if err == nil {
			err = checkEntry(header.Name, header.FileInfo(), usage)
		}
		if err != nil {
			return nil, err
		}
		if !filepath.IsLocal(header.Name) || strings.Contains(header.Name, `\`) {
			return nil, fmt.Errorf("the path %s leaves it", header.Name)
		}
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(entries)
			if files = append(files, manifest.File{Name: path.Clean(header.Name), Data: string(data)}); err != nil {
				return nil, err
			}
		}
	}
}
