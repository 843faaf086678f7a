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
		"rtsp://me:sesame@cam/me/sesame":                                 "rtsp://cam/me/…",
		"rtsps://cam:7441/q7RkT2mW9xLb4ZcN?enableSrtp":                   "rtsps://cam:7441/…",
		"https://cam/live/123e4567-e89b-12d3-a456-426614174000/all.m3u8": "https://cam/live/…",
		"mqtt://me:secret@hub":                                           "mqtt://hub",
		"admin:secret@cam/live":                                          "cam/live",
		"cam/v?p=secret":                                                 "cam/v",
		"rtsp//admin:secret@cam/live":                                    "rtsp//…",
		"admin:se://cret@cam":                                            "cam",
		// Which part is the host is not sure.
		"http://cam:81/v?pwd=Admin@Zx.123":  "http://…",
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
