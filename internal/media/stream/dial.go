package stream

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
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

// tlsConfig checks the certificate of any host but a local one, since cameras sign their own.
// That one is checked too once the user has named certificates.
func tlsConfig(host string) *tls.Config {
	if !isLocal(host) {
		return &tls.Config{ServerName: host}
	}
	config := &tls.Config{
		ServerName: host, InsecureSkipVerify: true,
		VerifyConnection: func(s tls.ConnectionState) error { return verifyLocal(host, s.PeerCertificates) },
		MinVersion:       tls.VersionTLS10, // a camera's firmware is seldom young
	}
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		config.CipherSuites = append(config.CipherSuites, suite.ID)
	}
	return config
}

// verifyLocal takes a named certificate whatever its host and dates, which cameras seldom get right.
func verifyLocal(host string, shown []*x509.Certificate) error {
	own, err := ownCertificates()
	if err == nil && len(own) > 0 && !slices.ContainsFunc(own, shown[0].Equal) {
		if _, err = shown[0].Verify(x509.VerifyOptions{DNSName: host, Roots: poolOf(own), Intermediates: poolOf(shown[1:])}); err != nil {
			err = fmt.Errorf("it is none of those that you named, and %w", err)
		}
	}
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: shown, Err: err}
	}
	return nil
}

// ownCertificates returns those in SSL_CERT_FILE, unless that is a bundle of the public
// authorities, as many systems set it to be without the user's knowledge.
func ownCertificates() (own []*x509.Certificate, err error) {
	const smallestBundle = 50
	path := os.Getenv("SSL_CERT_FILE")
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil { // else it is a key
			own = append(own, certificate)
		}
	}
	switch {
	case len(own) == 0:
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	case len(own) >= smallestBundle:
		return nil, nil
	}
	return own, nil
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, c := range certificates {
		pool.AddCert(c)
	}
	return pool
}
