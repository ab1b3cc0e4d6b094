// Package registry is what pulling from and pushing to an OCI registry share: addresses, credentials
// and errors, of which those about TLS serve other remotes too. It imports nothing else of internal.
package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// ParseURL returns what follows oci:// in a URL, and the options to read it with.
func ParseURL(address string, insecure bool) (string, []name.Option, error) {
	rest, found := strings.CutPrefix(address, "oci://")
	// The URL is not quoted here. Once it has passed this check, it holds no secret and messages may show it.
	withoutDigest, _, _ := strings.Cut(rest, "@sha256:")
	if !found || strings.Contains(withoutDigest, "@") || strings.ContainsAny(rest, "?#") {
		return "", nil, errors.New("a registry's URL is oci://HOST/REPOSITORY, without a user or a query; credentials go in Docker's configuration")
	}
	if insecure {
		return rest, []name.Option{name.Insecure}, nil
	}
	return rest, nil, nil
}

// Options returns the options that use the user's Docker credentials.
func Options(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithUserAgent("patchset")}
}

// Explain returns an error with a hint, and without the response body.
func Explain(err error) error {
	answer, ok := errors.AsType[*transport.Error](err)
	switch {
	case IsUntrusted(err):
		return ExplainTLS(err)
	case !ok:
		return err
	case answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden:
		return errors.New("authentication failed; check the credentials in Docker's configuration, as docker login writes it")
	case answer.StatusCode == http.StatusNotFound:
		return errors.New("the registry has no such repository, tag or digest")
	}
	return fmt.Errorf("the registry answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
}

// IsNotFound reports whether a registry said that it does not have something.
func IsNotFound(err error) bool {
	answer, ok := errors.AsType[*transport.Error](err)
	return ok && answer.StatusCode == http.StatusNotFound
}
