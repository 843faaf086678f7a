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

// FuzzBroker checks that what is shown of a broker is its address, without the login.
func FuzzBroker(f *testing.F) {
	for _, text := range []string{"mqtt://host", "mqtts://me:secret@host:1/", "tcp://[::1]", "mqtt://me:se/cret@host", "mqtt://me:12#34@host", "mqtt:host", "http://host"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		b, err := ParseBroker(text, "")
		if err != nil {
			return
		}
		if again, err := ParseBroker(b.String(), ""); err != nil || again != (Broker{address: b.address}) {
			t.Fatalf("%v came back as %#v, %v", b, again, err)
		}
	})
}

// FuzzName checks that a name is one level of a topic, with no wildcard.
func FuzzName(f *testing.F) {
	for _, text := range []string{"", "porch-2", "a/b", "+", "#", "é", "a\n"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var n Name
		if n.UnmarshalText(text) != nil {
			return
		}
		if levels := strings.Split(n.topic("state"), "/"); len(levels) != 3 || levels[1] == "" || strings.ContainsAny(levels[1], "+#\x00\n ") {
			t.Fatalf("the topic's levels are %q", levels)
		}
	})
}
