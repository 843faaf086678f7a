package capture

import (
	"bytes"
	"crypto/ed25519"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.org/saccade/internal/measure/usage"
	"example.org/saccade/internal/process/must"
)

// password is typed into URLs as it is.
const password = "se#sa/me?@1%"

var schemes = []string{"Basic", "RFC 2069", "MD5", "MD5-sess", "SHA-256"}

func withLogin(url string) string { return strings.Replace(url, "://", "://admin:"+password+"@", 1) }

// guard checks logins by RFC 7616. For RFC 2069, its challenge is as sloppy as cameras' are.
type guard struct {
	scheme   string
	sawBasic atomic.Bool
}

var parameter = regexp.MustCompile(`(\w+)=(?:"([^"]*)"|([^,]*))`)

// challenge returns "" for the right authorization.
func (g *guard) challenge(method, authorization string) string {
	if strings.HasPrefix(authorization, "Basic") {
		g.sawBasic.Store(true)
	}
	given := map[string]string{}
	for _, match := range parameter.FindAllStringSubmatch(authorization, -1) {
		given[match[1]] = match[2] + match[3]
	}
	hash := func(parts ...string) string {
		if g.scheme == "SHA-256" {
			return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, ":"))))
		}
		return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":"))))
	}
	who, what := hash("admin", "camera", password), hash(method, given["uri"])
	challenge, right := `Basic realm="x", Digest realm=camera nonce="n0",`, given["response"] == hash(who, "n0", what)
	switch g.scheme {
	case "Basic":
		challenge, right = `Basic realm="camera"`, authorization == "Basic "+base64.StdEncoding.EncodeToString([]byte("admin:"+password))
	case "MD5-sess":
		who = hash(who, "n0", given["cnonce"])
		fallthrough
	case "MD5", "SHA-256":
		challenge, right = `Digest realm="camera", nonce="n0", qop="auth-int,auth", algorithm=`+g.scheme, given["response"] == hash(who, "n0", given["nc"], given["cnonce"], "auth", what)
	}
	if right {
		return ""
	}
	return challenge
}

func (g *guard) around(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if challenge := g.challenge(r.Method, r.Header.Get("Authorization")); challenge != "" {
			w.Header().Set("WWW-Authenticate", challenge)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handle(w, r)
	}
}

// wantNoPasswordShown looks at the running decoders as ps would, where the system lets it.
func wantNoPasswordShown(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("/proc/self"); err != nil {
		return
	}
	decoders := 0
	for _, pid := range usage.Children(os.Getpid(), "ffmpeg") {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // empty if it was another test's, and has gone
		if strings.Contains(string(line), "showinfo") {
			decoders++
		}
		if strings.Contains(string(line), "admin") {
			t.Errorf("a command line is %q", line)
		}
	}
	if decoders == 0 {
		t.Error("no decoder is running")
	}
}

// certify signs with a parent's key, or else with the new certificate's own.
func certify(template x509.Certificate, parent *tls.Certificate) tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	if parent == nil {
		parent = &tls.Certificate{Leaf: &template, PrivateKey: private}
	}
	der := must.Get(x509.CreateCertificate(rand.Reader, &template, parent.Leaf, public, parent.PrivateKey))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: must.Get(x509.ParseCertificate(der))}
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
