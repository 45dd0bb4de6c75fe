package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

const (
	defaultLease    = 3 * time.Second
	minLease        = 500 * time.Millisecond
	defaultPeerAddr = "127.0.0.1:0"
)

// Options is postgres.Options, with the database behind a function.
type Options struct {
	Open                func(ctx context.Context) (registry.Database, error)
	PeerAddr, Advertise string
	Lease               time.Duration
	Gateway             bool
}

// Setup is host.Cluster. It has no exported field or method, as those would be public API.
type Setup struct{ opts Options }

// NewSetup wraps opts.
func NewSetup(opts Options) *Setup { return &Setup{opts} }

func (s *Setup) options() (Options, error) {
	opts := s.opts
	opts.Lease, opts.PeerAddr = cmp.Or(opts.Lease, defaultLease), cmp.Or(opts.PeerAddr, defaultPeerAddr)
	switch {
	case opts.Open == nil:
		return opts, fmt.Errorf("%w: a Cluster must come from postgres.Cluster", framework.ErrInvalid)
	case opts.Lease < minLease:
		return opts, fmt.Errorf("%w: the lease is %v, below %v", framework.ErrInvalid, opts.Lease, minLease)
	}
	host, port, err := net.SplitHostPort(cmp.Or(opts.Advertise, opts.PeerAddr))
	switch ip, _ := netip.ParseAddr(host); {
	case err != nil:
		return opts, fmt.Errorf("%w: the address that other hosts are to dial: %w", framework.ErrInvalid, err)
	case host == "" || ip.IsUnspecified():
		return opts, fmt.Errorf("%w: other hosts cannot dial the peer address %q; give this machine's own, or one to advertise", framework.ErrInvalid, cmp.Or(opts.Advertise, opts.PeerAddr))
	case opts.Advertise != "" && (port == "" || port == "0"):
		return opts, fmt.Errorf("%w: the address to advertise, %q, needs its port", framework.ErrInvalid, opts.Advertise)
	}
	return opts, nil
}
