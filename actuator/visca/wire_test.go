package visca

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/saccade/internal/process/must"
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	packet := must.Get(hex.DecodeString(strings.ReplaceAll(text, " ", "")))
	return packet
}

func TestRequests(t *testing.T) {
	for want, req := range map[string]request{
		"0100 000f 00000102 81 01 06 02 18 14 00090900 0f0e0500 ff": moveTo(position{0x0990, -432}, speeds{0x18, 0x14}),
		"0100 0009 00000102 81 01 06 01 01 02 03 03 ff":             stop(speeds{1, 2}),
		"0100 0003 00000102 81 22 ff":                               cancel(2),
		"0110 0005 00000102 81 09 06 12 ff":                         askPosition,
		"0110 0005 00000102 81 09 00 02 ff":                         askVersion,
		"0110 0005 00000102 81 09 04 66 ff":                         askFlipped,
		"0200 0001 00000102 01":                                     resetSequence,
	} {
		if got := req.packet(0x102); !bytes.Equal(got, unhex(t, want)) {
			t.Errorf("got %x, want %s", got, want)
		}
	}
}

var replies = map[string]reply{
	"0111 0003 00000007 90 41 ff":                   {kind: accepted, sequence: 7},
	"0111 0003 01000000 90 52 ff":                   {kind: completed, sequence: 1 << 24},
	"0111 0004 00000007 90 61 41 ff":                {kind: refused, sequence: 7, refusal: errNotPossible},
	"0111 000b 00000007 90 50 00090900 0f0e0500 ff": {kind: located, sequence: 7, position: position{0x0990, -432}},
	"0111 0003 00000007 a0 41 ff":                   {kind: accepted, sequence: 7},
	"0111 000a 00000007 90 50 0001 051c 0200 02 ff": {kind: identified, sequence: 7, identity: identity{sony, 0x051C}},
	"0111 0004 00000007 90 50 02 ff":                {kind: switchedOn, sequence: 7},
	"0201 0001 00000000 01":                         {kind: sequenceReset},
	"0200 0002 00000007 0f 01":                      {kind: outOfSequence, sequence: 7},

	"":                            {},
	"90 41 ff":                    {}, // no header
	"0111 0000 00000007":          {},
	"0111 0004 00000007 90 41 ff": {},
	"0111 0003 00000007 90 41 00": {},
	"0111 0003 00000007 81 41 ff": {},
	"0111 0003 00000007 90 38 ff": {}, // a change of network
	"0100 0003 00000007 90 41 ff": {},
	"0111 000b 00000007 90 50 00190900 0f0e0500 ff": {},
}

func TestReplies(t *testing.T) {
	for packet, want := range replies {
		if got := parseReply(unhex(t, packet)); got != want {
			t.Errorf("%s: got %+v, want %+v", packet, got, want)
		}
	}
}

func FuzzParseReply(f *testing.F) {
	for packet := range replies {
		f.Add(unhex(f, packet))
	}
	f.Fuzz(func(t *testing.T, packet []byte) {
		r := parseReply(packet)
		if r.kind == garbage {
			if r != (reply{}) {
				t.Errorf("garbage gave %+v", r)
			}
			return
		}
		if got, want := fmt.Sprintf("%08x", r.sequence), hex.EncodeToString(packet[4:8]); got != want {
			t.Errorf("sequence %s, want %s", got, want)
		}
		if cut := parseReply(packet[:len(packet)-1]); cut.kind != garbage {
			t.Errorf("cut short, it gave %+v", cut)
		}
		if r.kind == located && !bytes.HasSuffix(moveTo(r.position, speeds{}).payload, packet[headerLength+2:]) {
			t.Errorf("position %v is not that of the packet", r.position)
		}
	})
}

func TestJourneyAllowsForTurningRoundButNotForStalling(t *testing.T) {
	j, start := newJourney(position{300, 0}, 5), time.Now()
	for _, look := range []struct {
		ms          int
		pan         int16
		ended, want bool
	}{
		{0, 0, false, true},
		{250, -2, false, true},
		{1000, 5, false, true},
		{1250, 5, true, false},
		{1750, 5, false, false},
		{9000, 298, true, true},
		{9900, 298, true, true},
	} {
		if got := j.onCourse(position{look.pan, 0}, look.ended, start.Add(time.Duration(look.ms)*time.Millisecond)); got != look.want {
			t.Errorf("%+v: got %v", look, got)
		}
	}
}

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
