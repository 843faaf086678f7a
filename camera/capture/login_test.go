package capture

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"example.org/saccade/internal/measure/usage"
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
