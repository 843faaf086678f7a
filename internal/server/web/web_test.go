package web

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.org/saccade/internal/process/must"
)

func TestAddress(t *testing.T) {
	for given, want := range map[string]string{
		"": "127.0.0.1:0", "8080": "127.0.0.1:8080", ":8080": "127.0.0.1:8080", "0.0.0.0:80": "0.0.0.0:80", "[::1]:80": "[::1]:80",
		"pi": "", "70000": "", "pi:": "", "http://pi:80": "",
	} {
		if got, err := Address(given); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", given, got, err)
		}
	}
}

// serve reads each request's body, and says whether it could.
func serve(t *testing.T) *Listener {
	listener := must.Get(Listen("127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- listener.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.ReadAll(r.Body); err != nil {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
			}
		}))
	}()
	t.Cleanup(func() {
		if cancel(); <-ended != nil {
			t.Error("the server did not end cleanly")
		}
	})
	return listener
}

func post(t *testing.T, url, body string) int {
	t.Helper()
	reply := must.Get(http.Post(url, "text/plain", strings.NewReader(body)))
	defer reply.Body.Close()
	return reply.StatusCode
}

func TestAPortInUseHasARemedy(t *testing.T) {
	if _, err := Listen(serve(t).address().String()); err == nil || !strings.Contains(err.Error(), "another port") {
		t.Errorf("got %v", err)
	}
}

func TestRequestsAreBounded(t *testing.T) {
	url := serve(t).URL()
	if code := post(t, url, strings.Repeat("x", maxBodyBytes+1)); code != http.StatusRequestEntityTooLarge {
		t.Errorf("a long body gave %d", code)
	}
	if code := post(t, url+strings.Repeat("x", 2*maxHeaderBytes), ""); code != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("a long address gave %d", code)
	}
}

func TestANewcomerGetsIntoAFullServer(t *testing.T) {
	listener := serve(t)
	var idle []net.Conn
	for range MaxConnections {
		conn := must.Get(net.Dial("tcp", listener.address().String()))
		defer conn.Close()
		idle = append(idle, conn)
	}
	if code := post(t, listener.URL(), ""); code != http.StatusOK {
		t.Errorf("the newcomer got %d", code)
	}
	if _, err := idle[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest connection gave %v", err)
	}
	must.Get(io.WriteString(idle[1], "GET / HTTP/1.0\r\n\r\n"))
	if reply, _ := io.ReadAll(idle[1]); !strings.Contains(string(reply), "200 OK") {
		t.Errorf("the next oldest got %q", reply)
	}
}

func TestGuard(t *testing.T) {
	const token = "0123456789abcdef"
	for _, c := range []struct {
		token, url, header string
		public, private    int
	}{
		{"", "http://127.0.0.1:80/", "", 200, 200},
		{"", "http://localhost:9000/", "Origin: http://localhost:9000", 200, 200},
		{"", "http://[::1]/", "Sec-Fetch-Site: none", 200, 200},
		{"", "http://rebound.example/", "Origin: http://rebound.example", 403, 403},
		{"", "http://127.0.0.1.example/", "", 403, 403},
		{"", "http://localhost/", "Origin: http://other.example", 200, 403},
		{"", "http://localhost:80/", "Origin: http://localhost:81", 200, 403},
		{"", "http://localhost/", "Origin: null", 200, 403},
		{"", "http://localhost/", "Sec-Fetch-Site: cross-site", 200, 403},
		{"", "http://localhost/", "Sec-Fetch-Site: same-site", 200, 403},
		{token, "http://rig.example/", "", 200, 401},
		{token, "http://localhost/?token=", "", 200, 401},
		{token, "http://rig.example/?token=" + token[1:], "", 200, 401},
		{token, "http://rig.example/?token=" + token, "", 200, 200},
		{token, "http://rig.example/", "Authorization: Bearer " + token, 200, 200},
		{token, "http://rig.example/?token=" + token, "Origin: http://other.example", 200, 403},
	} {
		guard, request := Guard{c.token}, httptest.NewRequest(http.MethodGet, c.url, nil)
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			request.Header.Set(name, value)
		}
		code := func(wrap func(http.Handler) http.Handler) int {
			reply := httptest.NewRecorder()
			wrap(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(reply, request)
			return reply.Code
		}
		if public, private := code(guard.Public), code(guard.Private); public != c.public || private != c.private {
			t.Errorf("%+v gave %d and %d", c, public, private)
		}
	}
}

func TestTheTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saccade", "token")
	tokens := make([]string, 4)
	var starts sync.WaitGroup
	for i := range tokens {
		starts.Go(func() { tokens[i], _ = Token(path) })
	}
	starts.Wait()
	if tokens[0] == "" || strings.Join(tokens, "") != strings.Repeat(tokens[0], len(tokens)) {
		t.Errorf("programs that started together got %q", tokens)
	}
	if other, _ := Token(path + "2"); other == tokens[0] {
		t.Error("another file got the same token")
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	for cause, spoil := range map[string]func() error{
		"must hold 16": func() error { return errors.Join(os.Chmod(path, 0o600), os.WriteFile(path, []byte("\n"), 0o600)) },
		"chmod 600":    func() error { return os.Chmod(path, 0o644) },
	} {
		must.Get(0, spoil())
		if _, err := Token(path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// FuzzAddress checks that an address is on loopback unless it names another host.
func FuzzAddress(f *testing.F) {
	for _, text := range []string{"", "8080", ":8080", "0.0.0.0:8080", "[::]:1", "[]:1", "host", "65536", "::1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, given string) {
		address, err := Address(given)
		if err != nil {
			return
		}
		host, _, err := net.SplitHostPort(address)
		if again, _ := Address(address); err != nil || again != address || host == "" || host != "127.0.0.1" && !strings.Contains(given, host) {
			t.Fatalf("it became %q, and then %q: %v", address, again, err)
		}
	})
}
