package visca

import (
	"strings"
	"testing"
)

// FuzzParseAddress checks that an address reads back as it prints, and holds no login.
func FuzzParseAddress(f *testing.F) {
	for _, text := range []string{"", "cam", "192.168.0.100:1259", "[::1]", "[fe80::1%eth0]:7", "::1", "cam:0", "cam:65536", "admin:secret@cam"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text)
		if err != nil {
			return
		}
		host, _, _ := strings.Cut(a.Host, "%") // a zone may be anything
		if again, err := ParseAddress(a.String()); err != nil || again != a || a.Port == 0 || strings.ContainsAny(host, "@/ ") {
			t.Fatalf("%+v came back as %+v, %v", a, again, err)
		}
	})
}
