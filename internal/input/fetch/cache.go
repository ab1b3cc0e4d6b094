package fetch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// CacheVariable names the environment variable that moves the cache.
const CacheVariable = "PATCHSET_CACHE_DIR"

const (
	// maxIdle is how long an unused entry is kept, as in Go's build cache.
	maxIdle       = 5 * 24 * time.Hour
	stagingPrefix = "partial-"
)

func (f *Fetcher) root() (string, error) {
	if f.CacheDir != "" {
		return f.CacheDir, nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "patchset"), err
}

// nameOf returns an entry's directory name. It is a hash, because a key may hold a URL with credentials.
func nameOf(key []string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", key)))
}

// cached returns the entry of a key, filling it first if it is missing or damaged. An entry is built in a
// staging directory and renamed into place, so it is never partial. If two processes race, either result is valid.
func (f *Fetcher) cached(key []string, fill func(dir string) (revision string, err error)) (Content, error) {
	root, err := f.root()
	entry := filepath.Join(root, nameOf(key))
	defer f.trimming.Do(func() { trim(root) })
	if content, found := readEntry(entry); err == nil && found {
		return content, nil
	}
	var staging string
	if err == nil {
		staging, err = newStaging(root)
	}
	if err != nil {
		return Content{}, fmt.Errorf("no place for the cache; set %s to a writable directory: %w", CacheVariable, err)
	}
	defer os.RemoveAll(staging)
	fresh := filepath.Join(staging, "entry")
	revision, err := fill(filepath.Join(fresh, "files"))
	if err != nil {
		return Content{}, err
	}
	if err = writeChecksum(fresh, revision); err == nil {
		if _, isValid := readEntry(entry); !isValid {
			_ = os.Rename(entry, filepath.Join(staging, "damaged")) // there may be none
		}
		err = os.Rename(fresh, entry)
	}
	if content, found := readEntry(entry); found {
		return content, nil
	}
	return Content{}, fmt.Errorf("the cache entry %s cannot be written; remove it: %w", entry, err)
}

func newStaging(root string) (string, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(root, stagingPrefix)
	if err != nil {
		return "", err
	}
	return staging, os.MkdirAll(filepath.Join(staging, "entry", "files"), 0o700)
}

func writeChecksum(entry, revision string) error {
	sum, err := checksum(entry, revision)
	return errors.Join(err, os.WriteFile(filepath.Join(entry, "seal"), []byte(sum+" "+revision), 0o600))
}

// checksum detects corruption, not tampering, so CRC-32 is enough: anyone who can change the files can
// change the stored checksum too.
func checksum(entry, revision string) (string, error) {
	files, hash := os.DirFS(filepath.Join(entry, "files")), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	err := fs.WalkDir(files, ".", func(name string, found fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !found.IsDir() {
			content, err = fs.ReadFile(files, name)
		}
		_, _ = fmt.Fprintf(hash, "%q %q %d %s", revision, name, len(content), content) // hashing cannot fail
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func readEntry(entry string) (Content, bool) {
	stored, err := os.ReadFile(filepath.Join(entry, "seal"))
	if err != nil {
		return Content{}, false
	}
	want, revision, _ := strings.Cut(string(stored), " ")
	sum, err := checksum(entry, revision)
	markUsed(entry)
	return Content{Dir: filepath.Join(entry, "files"), Revision: revision}, err == nil && sum == want
}

func markUsed(entry string) { _ = os.Chtimes(entry, time.Time{}, time.Now()) } // a cache may be read-only

// trim removes entries that have been unused for maxIdle. It leaves other files in the directory alone.
func trim(root string) {
	own := regexp.MustCompile(`^([0-9a-f]{64}|` + stagingPrefix + `\d+)$`)
	entries, _ := os.ReadDir(root) // cleanup is best effort; the next run tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && own.MatchString(entry.Name()) && time.Since(info.ModTime()) > maxIdle {
			_ = os.RemoveAll(filepath.Join(root, entry.Name()))
		}
	}
}
