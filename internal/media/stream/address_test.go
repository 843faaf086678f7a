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

func TestANameShowsOnlyWhatIsHarmless(t *testing.T) {
	for typed, want := range map[string]string{
		"rtsp://a:secret@cam:554/Streaming/Channels/101":                 "rtsp://cam:554/Streaming/Channels/101",
		"rtsp://secret@cam/h264Preview_01_main":                          "rtsp://cam/h264Preview_01_main",
		"rtsp://cam/cam/realmonitor?channel=2&subtype=0&auth=secret":     "rtsp://cam/cam/realmonitor?channel=2&subtype=0",
		"http://cam/api/stream.mjpeg?src=front_door":                     "http://cam/api/stream.mjpeg?src=front_door",
		"http://cam/api/stream.mjpeg?src=rtsp://a:secret@other":          "http://cam/api/stream.mjpeg",
		"http://cam:81/v?user=a&pwd=Admin@Zx123":                         "http://cam:81/v",
		"http://cam/v?p=secret&psw=1234&secret&stream=secret#secret":     "http://cam/v",
		"rtsp://cam/user=admin&password=secret&channel=1&stream=0.sdp?":  "rtsp://cam/…?channel=1&stream=0.sdp",
		"rtsp://cam/user=admin_password=secret_channel=2_stream=0.sdp":   "rtsp://cam/…?channel=2&stream=0.sdp",
		"rtsp://cam/live/v;pwd=se/cret":                                  "rtsp://cam/live/…",
		"rtsp://cam/live/pwd%3Dsecret":                                   "rtsp://cam/live/…",
		"rtsp://cam/admin/secret/live":                                   "rtsp://cam/…",
		"rtsp://me:sesame@cam/me/sesame":                                 "rtsp://cam/…",
		"rtsp://me:video@cam/live/video":                                 "rtsp://cam/live/…",
		"rtsps://cam:7441/q7RkT2mW9xLb4ZcN?enableSrtp":                   "rtsps://cam:7441/…",
		"https://cam/live/123e4567-e89b-12d3-a456-426614174000/all.m3u8": "https://cam/live/…",
		"mqtt://me:secret@hub":                                           "mqtt://hub",
		"admin:secret@cam/live":                                          "cam/live",
		"cam/v?p=secret":                                                 "cam/v",
		"rtsp//admin:secret@cam/live":                                    "rtsp//…",
		"admin:se://cret@cam":                                            "cam",
		"http://cam:81/v?pwd=Admin@Zx.123":                               "http://cam:81/v",
		// A path is shown as far as its words are known.
		"http://cam/live/bob/Zx81qT4w/1.jpg":  "http://cam/live/…",
		"rtsp://cam/bob/hunter2/1":            "rtsp://cam/…",
		"rtsp://cam/live/1234-5678-abcd-efgh": "rtsp://cam/live/…",
		"rtsp://cam/live/12-34-56":            "rtsp://cam/live/…",
		"rtsp://cam/live/sesame":              "rtsp://cam/live/…",
		"rtsp://cam/hunter2":                  "rtsp://cam/…",
		"rtsp://cam/abcd-efgh-ijkl":           "rtsp://cam/…",
		"rtsp://cam/key-sesame":               "rtsp://cam/…",
		// A password may hold what would begin another parameter.
		"http://cam/v?pwd=a/cam=secret":           "http://cam/v",
		"http://cam/v?pwd=a;cam=secret":           "http://cam/v",
		"rtsp://cam/user=a&password=b/cam=secret": "rtsp://cam/…",
		"rtsp://cam/user=a&password=b?cam=secret": "rtsp://cam/…",
		"rtsp://cam/user=a&password=b_cam=secret": "rtsp://cam/…",
		// Which part is the host is not sure.
		"rtsp://bob:12/secret@cam/live":     "rtsp://…",
		"http://cam:port/v?pwd=Admin@Zx123": "http://…",
		"rtsp://admin:secret":               "rtsp://…",
		// These are no URLs.
		"rpicam": "rpicam", "stall@2s+1s": "stall@2s+1s", "./a:b@c.png": "./a:b@c.png", "runs/lr=1/a.png": "runs/lr=1/a.png",
	} {
		if got := Name(typed); got != want || Name(got) != got {
			t.Errorf("%s is named %s and then %s, want %s", typed, got, Name(got), want)
		}
	}
}

func TestUsualPathsAreShownWhole(t *testing.T) {
	for _, path := range []string{
		"", "/", "/v", "/cam", "/front_door", "/front_door_sub", "/Küche/", "/garage-2", "/clip.mp4", "/porch.m3u8",
		"/stream1", "/11", "/live/ch00_0", "/axis-media/media.amp", "/axis-cgi/mjpg/video.cgi", "/cgi-bin/snapshot.cgi",
		"/ISAPI/Streaming/channels/102/picture", "/h264/ch1/main/av_stream", "/videoMain", "/hls/1080p/index.m3u8",
		"/onvif/profile2/media.smp", "/live/640x480.jpg",
	} {
		if got := Name("rtsp://cam" + path); got != "rtsp://cam"+path {
			t.Errorf("%s is shown as %s", path, got)
		}
	}
}
