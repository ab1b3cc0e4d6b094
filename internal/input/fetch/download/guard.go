package download

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ErrInternalAddress is in the chain of the error for a redirect that NewGuardedClient refuses.
var ErrInternalAddress = errors.New("a redirect may not lead to a loopback, private or link-local address, unless its URL is allowed too")

// AllowList holds the URL prefixes that may be fetched.
type AllowList []string

// Allows reports whether a URL has the scheme and host of a prefix, and lies under its path by
// whole segments.
func (list AllowList) Allows(address string) bool {
	have, err := url.Parse(address)
	if err != nil || have.Host == "" || strings.Contains(have.Path, `\`) || strings.Contains(have.Path, "%") {
		return false
	}
	// A server may resolve these to a place outside the prefix.
	if slices.ContainsFunc(strings.Split(have.Path, "/"), func(segment string) bool { return strings.HasPrefix(segment, "..") }) {
		return false
	}
	return slices.ContainsFunc(list, func(prefix string) bool {
		want, err := url.Parse(strings.TrimSpace(prefix))
		if err != nil || want.Scheme != have.Scheme || !strings.EqualFold(want.Host, have.Host) {
			return false
		}
		under := strings.TrimSuffix(want.Path, "/")
		return strings.HasPrefix(have.Path+"/", under+"/") || have.Path == under+".git"
	})
}

// IsInternal reports whether an address is one that a redirect may not lead to.
func IsInternal(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64 reaches the IPv4 address inside
		bytes := address.As16()
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	// Carrier-grade NAT space holds pod networks, and one cloud's metadata service.
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		netip.MustParsePrefix("100.64.0.0/10").Contains(address) || netip.MustParsePrefix("0.0.0.0/8").Contains(address)
}

// NewGuardedClient returns a client whose redirects reach an internal address only under an allowed URL.
// The address is checked as it is dialled, which defeats DNS rebinding.
func NewGuardedClient(allowed AllowList) *http.Client {
	dialer := &net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if parsed, err := netip.ParseAddrPort(address); err != nil || IsInternal(parsed.Addr()) {
			return ErrInternalAddress
		}
		return nil
	}}
	return &http.Client{Transport: guardedTransport{allowed: allowed, redirects: &http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: time.Minute}}}
}

type guardedTransport struct {
	allowed   AllowList
	redirects http.RoundTripper
}

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Response == nil || t.allowed.Allows(request.URL.String()) {
		return http.DefaultTransport.RoundTrip(request)
	}
	if proxy, err := http.ProxyFromEnvironment(request); err != nil || proxy == nil {
		return t.redirects.RoundTrip(request)
	}
	// The proxy does the dialling, so only what the name resolves to locally can be checked.
	addresses, _ := net.DefaultResolver.LookupNetIP(request.Context(), "ip", request.URL.Hostname())
	if slices.ContainsFunc(addresses, IsInternal) {
		return nil, fmt.Errorf("%s: %w", request.URL.Hostname(), ErrInternalAddress)
	}
	return http.DefaultTransport.RoundTrip(request)
}
