package stream

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]struct{ url, password string }{
		"rtsp://cam.example:554/live":                  {"rtsp://cam.example:554/live", ""},
		" RTSP://admin:a%23b@[::1]:554/live\n":         {"rtsp://[::1]:554/live", "a#b"},
		"rtsp://admin:12#34@10.0.0.5/live":             {"rtsp://10.0.0.5/live", "12#34"},
		"rtsp://admin:pw@10.0.0.2/live@main":           {"rtsp://10.0.0.2/live@main", "pw"},
		"rtsp://admin:#@cam":                           {"rtsp://cam", "#"},
		"rtsp://admin:p@ss.example#1@cam/live":         {"rtsp://cam/live", "p@ss.example#1"},
		"rtsp://admin:p@ss/w#rd%@cam.example:554/live": {"rtsp://cam.example:554/live", "p@ss/w#rd%"},
		"rtsp://admin:ab/c?d==@cam/live":               {"rtsp://cam/live", "ab/c?d=="},
		"rtsp://me@mail.example:a b@cam/live":          {"rtsp://cam/live", "a b"},
		"http://admin:a#b@10.0.0.5/v?user=x@y.example": {"http://10.0.0.5/v?user=x@y.example", "a#b"},
		"http://cam:81/v?user=a&pwd=Admin@Zx#1&fps=5":  {"http://cam:81/v?user=a&pwd=Admin@Zx%231&fps=5", ""},
		"http://cam.example/v?user=a&PWD=sesame&fps=5": {"http://cam.example/v?user=a&PWD=sesame&fps=5", ""},
		"http://10.0.0.5:81/my clip@2x 100%.mp4#start": {"http://10.0.0.5:81/my%20clip@2x%20100%25.mp4", ""},
		// An @ in a parameter's value ends no login.
		"rtsp://cam.lan:554/user=admin&password=Admin@123":      {"rtsp://cam.lan:554/user=admin&password=Admin@123", ""},
		"http://cam.lan:8080/v?pwd=a&user=me@example.com":       {"http://cam.lan:8080/v?pwd=a&user=me@example.com", ""},
		"http://nvr:1984/api/stream.mjpeg?src=rtsp://a:b@cam/l": {"http://nvr:1984/api/stream.mjpeg?src=rtsp://a:b@cam/l", ""},
		"http://admin:pw@nvr.lan:1984/v?src=rtsp://a:b@cam/l":   {"http://nvr.lan:1984/v?src=rtsp://a:b@cam/l", "pw"},
	} {
		a, err := Parse(typed)
		if err != nil {
			t.Errorf("%q: %v", typed, err)
			continue
		}
		if password, _ := a.user.Password(); a.url.String() != want.url || password != want.password {
			t.Errorf("%q is %q with password %q", typed, a.url, password)
		}
	}
}

func TestAnUnclearAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for typed, want := range map[string]error{
		"rtsp://admin:12/secret@cam/live":              errAmbiguous,
		"rtsp://admin:a@secret.example/b@cam/live":     errAmbiguous,
		"http://admin:12?a=secret@10.0.0.5/":           errAmbiguous,
		"rtsp://john.doe:2024/secret@10.0.0.5/live":    errAmbiguous,
		"rtsp://john.doe:/a=secret@cam":                errAmbiguous,
		"rtsp://john.doe:/secret@cam":                  errAmbiguous,
		"rtsp://admin:12/a=secret@cam/live":            errAmbiguous,
		"http://cam:port/v?pwd=Admin@secret":           errAmbiguous,
		"rtsp://admin:secret@cam:port/live":            errHost,
		"rtsp://admin:secret@/live":                    errHost,
		"rtsp://admin:secret":                          errHost,
		"rtmp://admin:secret@cam/live":                 errScheme,
		"admin:secret@cam/live":                        errScheme,
		"http://cam:port/video?user=admin&pass=secret": errHost,
	} {
		if _, err := Parse(typed); !errors.Is(err, want) || strings.Contains(Name(typed), "secret") {
			t.Errorf("%q is named %q, with the error %v", typed, Name(typed), err)
		}
	}
}

// FuzzPassword checks that no password sends a request to another host, or shows in the name.
func FuzzPassword(f *testing.F) {
	for _, seed := range []string{"#", "1#", "a/b", "12/3", "x@y", "x@y/z", "80?a=b", "a@b.c#", "@@", "%zz"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, password string) {
		for _, piece := range strings.Split(password, "@")[1:] {
			// These are taken at their word: an address, and a host with parameters.
			if end := hostEnd(piece); numericHost.MatchString(piece[:end]) || atInValue.MatchString(piece[end:]+"@") {
				return
			}
		}
		const bare = "rtsp://10.0.0.5:554/live"
		typed := "rtsp://admin:" + password + "@10.0.0.5:554/live"
		a, err := Parse(typed)
		if !slices.Contains([]string{bare, "rtsp://10.0.0.5:554/…", "rtsp://…"}, Name(typed)) || err == nil && a.url.String() != bare {
			t.Errorf("it goes to %v, and is named %q", a.url, Name(typed))
		}
	})
}
