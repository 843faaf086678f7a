package capture

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// certify signs with a parent's key, or else with the new certificate's own.
func certify(template x509.Certificate, parent *tls.Certificate) tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	if parent == nil {
		parent = &tls.Certificate{Leaf: &template, PrivateKey: private}
	}
	der := must(x509.CreateCertificate(rand.Reader, &template, parent.Leaf, public, parent.PrivateKey))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: must(x509.ParseCertificate(der))}
}

// homeMade has expired and names no host, as cameras' do.
func homeMade() tls.Certificate { return certify(x509.Certificate{}, nil) }

func trust(t *testing.T, c tls.Certificate, copies int) {
	t.Helper()
	file := bytes.Repeat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Leaf.Raw}), copies)
	t.Setenv("SSL_CERT_FILE", write(t, t.TempDir(), "own.pem", file))
}

func serveTLS(t *testing.T, handle http.HandlerFunc, shown func() *tls.Certificate) string {
	server := httptest.NewUnstartedServer(handle)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return &tls.Config{Certificates: []tls.Certificate{*shown()}}, nil
	}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func TestALocalCameraMustShowTheCertificateThatIsNamed(t *testing.T) {
	own, tomorrow := homeMade(), time.Now().Add(24*time.Hour)
	authority := certify(x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: tomorrow}, nil)
	signedFor := func(ip string) tls.Certificate {
		return certify(x509.Certificate{IPAddresses: []net.IP{net.ParseIP(ip)}, NotAfter: tomorrow}, &authority)
	}
	for name, c := range map[string]struct {
		named, shown tls.Certificate
		copies       int
		accepted     bool
	}{
		"its own":                  {own, own, 1, true},
		"another":                  {own, homeMade(), 1, false},
		"signed for it":            {authority, signedFor("127.0.0.1"), 1, true},
		"signed for another":       {authority, signedFor("127.0.0.2"), 1, false},
		"with the system's bundle": {authority, own, 140, true},
	} {
		t.Run(name, func(t *testing.T) {
			trust(t, c.named, c.copies)
			guard := &guard{scheme: "Basic"}
			url := serveTLS(t, guard.around(onePicture), func() *tls.Certificate { return &c.shown })
			source, err := Open(t.Context(), withLogin(url))
			if err == nil {
				source.Close()
			}
			if (err == nil) != c.accepted || err != nil && (guard.sawBasic.Load() || !strings.Contains(err.Error(), "SSL_CERT_FILE")) {
				t.Errorf("the password was sent: %v, and opening gave %v", guard.sawBasic.Load(), err)
			}
		})
	}
}

// playlist serves the ramp as /all.m3u8.
func playlist(t *testing.T) http.HandlerFunc {
	dir := t.TempDir()
	runFFmpeg(t, slices.Concat(rampInput(rampSize), strings.Fields("-qp 1 -pix_fmt yuv420p"), []string{filepath.Join(dir, "all.m3u8")})...)
	return http.FileServer(http.Dir(dir)).ServeHTTP
}

func TestAPlaylistTakesAnyLoginAndItsCamerasOwnCertificate(t *testing.T) {
	own, files := homeMade(), playlist(t)
	t.Setenv("http_proxy", serve(t, http.NotFound)) // which the decoder must not ask for what is on this computer
	t.Setenv("no_proxy", "")
	wantRamp(t, withLogin(serveTLS(t, (&guard{scheme: "SHA-256"}).around(files), func() *tls.Certificate { return &own }))+"/all.m3u8", 0, rampFrames)
}

// The certificate changes once the playlist has been looked at, which is done twice.
func TestAPlaylistsDecoderGivesNoLoginToAnUntrustedHost(t *testing.T) {
	own, other, files := homeMade(), homeMade(), playlist(t)
	trust(t, own, 1)
	var logins atomic.Int32
	url := serveTLS(t, (&guard{scheme: "Basic"}).around(func(w http.ResponseWriter, r *http.Request) {
		logins.Add(1)
		w.Header().Set("Connection", "close")
		files(w, r)
	}), func() *tls.Certificate {
		if logins.Load() < 2 {
			return &own
		}
		return &other
	})
	source, err := Open(t.Context(), withLogin(url)+"/all.m3u8")
	if err == nil {
		source.Close()
	}
	if err == nil || logins.Load() != 2 {
		t.Errorf("the password was sent %d times, and opening gave %v", logins.Load(), err)
	}
}
