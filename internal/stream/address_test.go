package stream

import (
	"errors"
	"strings"
	"testing"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]struct{ url, password, name string }{
		"rtsp://cam.example:554/live":                  {"rtsp://cam.example:554/live", "", "rtsp://cam.example:554/live"},
		" RTSP://admin:a%23b@[::1]:554/live\n":         {"rtsp://[::1]:554/live", "a#b", "RTSP://admin@[::1]:554/live"},
		"rtsp://admin:12#34@10.0.0.5/live":             {"rtsp://10.0.0.5/live", "12#34", "rtsp://admin@10.0.0.5/live"},
		"rtsp://admin:pw@10.0.0.2/live@main":           {"rtsp://10.0.0.2/live@main", "pw", "rtsp://admin@10.0.0.2/live@main"},
		"rtsp://admin:#@cam":                           {"rtsp://cam", "#", "rtsp://admin@cam"},
		"rtsp://admin:p@ss.example#1@cam/live":         {"rtsp://cam/live", "p@ss.example#1", "rtsp://admin@cam/live"},
		"rtsp://admin:p@ss/w#rd%@cam.example:554/live": {"rtsp://cam.example:554/live", "p@ss/w#rd%", "rtsp://admin@cam.example:554/live"},
		"rtsp://admin:ab/c?d==@cam/live":               {"rtsp://cam/live", "ab/c?d==", "rtsp://admin@cam/live"},
		"rtsp://me@mail.example:a b@cam/live":          {"rtsp://cam/live", "a b", "rtsp://me@mail.example@cam/live"},
		"http://admin:a#b@10.0.0.5/v?user=x@y.example": {"http://10.0.0.5/v?user=x@y.example", "a#b", "http://admin@10.0.0.5/v?user=x@y.example"},
		"http://cam:81/v?user=a&pwd=Admin@Zx#1&fps=5":  {"http://cam:81/v?user=a&pwd=Admin@Zx%231&fps=5", "", "http://cam:81/v?user=a&pwd=&fps=5"},
		"http://cam.example/v?user=a&PWD=sesame&fps=5": {"http://cam.example/v?user=a&PWD=sesame&fps=5", "", "http://cam.example/v?user=a&PWD=&fps=5"},
		"http://10.0.0.5:81/my clip@2x 100%.mp4#start": {"http://10.0.0.5:81/my%20clip@2x%20100%25.mp4", "", "http://10.0.0.5:81/my clip@2x 100%.mp4#start"},
	} {
		a, err := Parse(typed)
		if err != nil {
			t.Errorf("%q: %v", typed, err)
			continue
		}
		if password, _ := a.user.Password(); a.url.String() != want.url || password != want.password || a.Name() != want.name {
			t.Errorf("%q is %q with password %q, named %q", typed, a.url, password, a.Name())
		}
	}
}

func TestAnUnclearAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for typed, want := range map[string]error{
		"rtsp://admin:12/secret@cam/live":              errAmbiguous,
		"rtsp://admin:a@secret.example/b@cam/live":     errAmbiguous,
		"http://admin:12?a=secret@10.0.0.5/":           errAmbiguous,
		"rtsp://john.doe:2024/secret@10.0.0.5/live":    errAmbiguous,
		"rtsp://john.doe:/secret@cam":                  errAmbiguous,
		"rtsp://admin:12/a=secret@cam/live":            errAmbiguous,
		"rtsp://admin:secret@cam:port/live":            errHost,
		"rtsp://admin:secret@/live":                    errHost,
		"rtsp://admin:secret":                          errHost,
		"rtmp://admin:secret@cam/live":                 errScheme,
		"admin:secret@cam/live":                        errScheme,
		"http://cam:port/video?user=admin&pass=secret": errHost,
	} {
		a, err := Parse(typed)
		if !errors.Is(err, want) || strings.Contains(a.Name(), "secret") && strings.Contains(typed, "@") {
			t.Errorf("%q is named %q, with the error %v", typed, a.Name(), err)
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
			if numericHost.MatchString(piece[:hostEnd(piece)]) { // which is taken at its word
				return
			}
		}
		a, err := Parse("rtsp://admin:" + password + "@10.0.0.5:554/live")
		if a.Name() != "rtsp://admin@10.0.0.5:554/live" || err == nil && a.url.String() != "rtsp://10.0.0.5:554/live" {
			t.Errorf("it goes to %v, and is named %q", a.url, a.Name())
		}
	})
}
