package link

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"time"
)

const (
	// protocolName is agreed in the handshake. A change that older hosts cannot ignore
	// needs a new one.
	protocolName     = "minigame-link/1"
	handshakeTimeout = 3 * time.Second
)

var errUnknownKey = errors.New("its key is that of no host of this cluster")

// Identity is a host's key. Hosts publish theirs in the database, so whoever can write
// there is trusted, and nobody else.
type Identity struct {
	Key  ed25519.PublicKey
	cert tls.Certificate
}

// NewIdentity makes a key that lives only in memory.
func NewIdentity() (*Identity, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	// TLS wants a certificate, of which only the key is ever looked at.
	template := new(x509.Certificate)
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	return &Identity{Key: public, cert: tls.Certificate{Certificate: [][]byte{cert}, PrivateKey: private}}, err
}

func (id *Identity) config(trusts func(ed25519.PublicKey) bool) *tls.Config {
	return &tls.Config{
		Certificates: []tls.Certificate{id.cert}, MinVersion: tls.VersionTLS13, NextProtos: []string{protocolName},
		ClientAuth: tls.RequireAnyClientCert, SessionTicketsDisabled: true,
		InsecureSkipVerify: true, // no authority has signed the key; VerifyConnection checks it
		VerifyConnection: func(state tls.ConnectionState) error {
			if key, ok := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey); !ok || !trusts(key) {
				return errUnknownKey
			}
			return nil
		},
	}
}

// Dial connects to the host that has key, and returns once that host has accepted this one.
func (id *Identity) Dial(ctx context.Context, addr string, key ed25519.PublicKey) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	conn := tls.Client(raw, id.config(func(other ed25519.PublicKey) bool { return key.Equal(other) }))
	return handshake(ctx, conn, func() error {
		_, err := io.ReadFull(conn, make([]byte, 1))
		return err
	})
}

// Accept takes over raw, and returns it once its peer has proved to have a trusted key.
func (id *Identity) Accept(ctx context.Context, raw net.Conn, trusts func(context.Context, ed25519.PublicKey) bool) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	conn := tls.Server(raw, id.config(func(key ed25519.PublicKey) bool { return trusts(ctx, key) }))
	return handshake(ctx, conn, func() error {
		_, err := conn.Write([]byte{1}) // TLS 1.3 does not tell a client that it was accepted
		return err
	})
}

func handshake(ctx context.Context, conn *tls.Conn, exchange func() error) (net.Conn, error) {
	secured := abruptConn{conn}
	stop := context.AfterFunc(ctx, func() { _ = secured.Close() })
	err := exchange()
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = secured.Close() // err matters more
		return nil, err
	}
	return secured, nil
}

// abruptConn closes without sending TLS's close_notify, which would block if the other host is
// stuck.
type abruptConn struct{ *tls.Conn }

func (c abruptConn) Close() error { return c.NetConn().Close() }
