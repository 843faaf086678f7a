package stream

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
)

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
