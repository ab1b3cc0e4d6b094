package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

var errNotWhole = errors.New("not a whole artifact")

// openVerified opens a file whose name is its checksum. Damage that comes after the check fails the reading.
func openVerified(local, name string) (io.ReadSeekCloser, error) {
	file, err := os.Open(local)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	info, err := file.Stat()
	if err == nil {
		_, err = io.Copy(hash, file)
	}
	if err != nil || fmt.Sprintf("%x%s", hash.Sum(nil), extension) != name {
		return nil, errors.Join(errNotWhole, err, file.Close())
	}
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(untouched{file, info}, 0, info.Size()), file}, nil
}

// untouched reads a file for as long as it is as it was.
type untouched struct {
	file *os.File
	was  fs.FileInfo
}

func (u untouched) ReadAt(buffer []byte, offset int64) (int, error) {
	length, err := u.file.ReadAt(buffer, offset)
	if now, statErr := u.file.Stat(); statErr != nil || differs(now, u.was) {
		return 0, errors.Join(errNotWhole, statErr)
	}
	return length, err
}

func differs(a, b fs.FileInfo) bool { return a.Size() != b.Size() || !a.ModTime().Equal(b.ModTime()) }
