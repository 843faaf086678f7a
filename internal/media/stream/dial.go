package stream

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"
)

// ErrLost is the end of a connection that had been made.
var ErrLost = errors.New("the camera or stream has gone away; check its cable or network")

// dialer leaves time for Linux to find that a neighbour is missing, which takes 3 s, and for a second name server.
var dialer = net.Dialer{Timeout: 8 * time.Second}

func dialTLS(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: &dialer, Config: tlsConfig(host)}).DialContext(ctx, network, address)
}

// explain puts a failure to be answered in the user's words. Its own words may hold the URL.
func explain(err error, protocol string) error {
	if name, ok := errors.AsType[*net.DNSError](err); ok {
		if name.IsNotFound {
			return errors.New("no host has that name; check its spelling, or give the camera's IP address")
		}
		return errors.New("the host's name cannot be looked up; check the network, or give the camera's IP address")
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted (%w); if it is your own, name a copy in SSL_CERT_FILE", certificate.Err)
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return errors.New("the host refuses the connection; check the port, and that the camera's stream is switched on")
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return errors.New("the host cannot be reached; check its address, its power and the network")
	}
	return fmt.Errorf("the host does not answer in %s; check the port and the start of the URL, and close other viewers", protocol)
}
