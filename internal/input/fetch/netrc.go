package fetch

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"

	"github.com/jdx/go-netrc"
)

// netrcLogin returns what the user's .netrc has for a host.
func netrcLogin(host string) (user, password string, found bool) {
	home, _ := os.UserHomeDir()
	file, err := netrc.Parse(filepath.Join(home, ".netrc"))
	if err != nil || file.Machine(host) == nil {
		return "", "", false
	}
	return file.Machine(host).Get("login"), file.Machine(host).Get("password"), true
}

// withNetrc returns a client that answers a 401 with the credentials from .netrc. With preemptive, it
// sends them with the first request, though not after a redirect.
func withNetrc(client *http.Client, preemptive bool) *http.Client {
	return &http.Client{Transport: netrcTransport{next: cmp.Or(client.Transport, http.DefaultTransport), preemptive: preemptive}}
}

type netrcTransport struct {
	next       http.RoundTripper
	preemptive bool
}

func (t netrcTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	user, password, found := netrcLogin(request.URL.Hostname())
	if !found {
		return t.next.RoundTrip(request)
	}
	isRedirect := request.Response != nil
	if !t.preemptive || isRedirect || request.URL.User != nil {
		response, err := t.next.RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusUnauthorized {
			return response, err
		}
		_ = response.Body.Close() // it was not read
	}
	request = request.Clone(request.Context())
	request.SetBasicAuth(user, password)
	return t.next.RoundTrip(request)
}
