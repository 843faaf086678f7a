package mqtt

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseBroker(t *testing.T) {
	for given, want := range map[string]string{
		"mqtt://hub":              "mqtt://hub:1883  other",
		"mqtts://me@hub/":         "mqtts://hub:8883 me other",
		"tcp://me:se%2Fcret@hub:": "tcp://hub:1883 me se/cret",
		"mqtt://me:se@cret@[::1]": "mqtt://[::1]:1883 me se@cret",
		"hub:1883":                "", "http://hub": "", "mqtt://": "",
		"mqtt://me:12/cret@hub": "", "mqtt://me:12#cret@hub": "", "mqtt://me:12?cret@hub": "", "mqtt://me:%cret@hub": "",
	} {
		b, err := ParseBroker(given, "other")
		if got := fmt.Sprint(b, " ", b.user, " ", b.password); (err == nil) != (want != "") || err == nil && got != want {
			t.Errorf("%s gave %q, %v", given, got, err)
		}
		if shown := fmt.Sprint(b, err); strings.Contains(shown, "cret") {
			t.Errorf("%s shows as %s", given, shown)
		}
	}
}
