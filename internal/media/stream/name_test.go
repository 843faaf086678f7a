package stream

import "testing"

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
