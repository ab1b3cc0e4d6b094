package main

import (
	"archive/tar"
	"encoding/pem"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// user is that of Argo CD's image, so that the sidecar need not state one, which OpenShift would refuse.
const user = "999"

type file struct {
	name    string
	mode    int64
	content []byte
}

// writeLayer writes all files of the image, which serves as the controller and as the Argo CD sidecar.
func writeLayer(out io.Writer, programs string) error {
	files := []file{
		{"etc/passwd", 0o644, []byte("patchset:x:" + user + ":" + user + "::/home/argocd:\n")},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, certificates()},
		{"tmp/", 0o1777, nil},
	}
	for _, copied := range [][2]string{
		{"home/argocd/cmp-server/config/plugin.yaml", "cmp/plugin.yaml"},
		{"usr/local/bin/patchset", filepath.Join(programs, "patchset")},
		{"usr/local/bin/patchset-controller", filepath.Join(programs, "patchset-controller")},
	} {
		content, err := os.ReadFile(copied[1])
		if err != nil {
			return err
		}
		files = append(files, file{copied[0], 0o755, content})
	}
	archive := tar.NewWriter(out)
	for _, each := range withDirectories(files) {
		if err := archive.WriteHeader(&tar.Header{Name: each.name, Mode: each.mode, Size: int64(len(each.content))}); err != nil {
			return err
		}
		if _, err := archive.Write(each.content); err != nil {
			return err
		}
	}
	return archive.Close()
}

func withDirectories(files []file) []file {
	for _, each := range files {
		for dir := path.Dir(path.Clean(each.name)); dir != "."; dir = path.Dir(dir) {
			files = append(files, file{dir + "/", 0o755, nil})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name })
}

// certificates are Mozilla's, at the version in go.mod. A root that is trusted only in part is left out,
// since a PEM file cannot say so.
func certificates() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}
