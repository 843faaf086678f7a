package web_test

import (
	"net"
	"strings"
	"testing"

	"example.org/saccade/internal/server/web"
)

// FuzzAddress checks that an address is on loopback unless it names another host.
func FuzzAddress(f *testing.F) {
	for _, text := range []string{"", "8080", ":8080", "0.0.0.0:8080", "[::]:1", "[]:1", "host", "65536", "::1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, given string) {
		address, err := web.Address(given)
		if err != nil {
			return
		}
		host, _, err := net.SplitHostPort(address)
		if again, _ := web.Address(address); err != nil || again != address || host == "" || host != "127.0.0.1" && !strings.Contains(given, host) {
			t.Fatalf("it became %q, and then %q: %v", address, again, err)
		}
	})
}
