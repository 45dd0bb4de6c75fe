package pages

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// IsOwnName reports whether r is addressed to localhost, to an address of its listener,
// or to host. Any other name may be a web site's attempt at DNS rebinding.
func IsOwnName(r *http.Request, host string) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		return ip.IsLoopback() || ip.IsUnspecified() || ok && local.AddrPort().Addr().Unmap() == ip
	}
	return strings.EqualFold(name, "localhost") || name != "" && strings.EqualFold(name, host)
}
