package monitor

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"example.org/saccade/internal/events"
)

func TestAStalledSubscriberLosesEventsAndHoldsNobodyUp(t *testing.T) {
	var feed Feed
	stalled, cancel := feed.Subscribe()
	keen, _ := feed.Subscribe()
	for frame := range uint64(backlog + 10) {
		feed.publish(events.Answer{Frame: frame})
		if got := (<-keen.Events).(events.Answer).Frame; got != frame {
			t.Fatalf("event %d came as %d", frame, got)
		}
	}
	if first, again := stalled.TakeDropped(), stalled.TakeDropped(); first != 10 || again != 0 || keen.TakeDropped() != 0 {
		t.Errorf("it was told of %d and then %d lost events", first, again)
	}
	cancel()
	if feed.publish(events.Answer{}); feed.Dropped() != 10 {
		t.Errorf("%d were dropped in all", feed.Dropped())
	}
}

func TestNewsLeavesOutWhatComesWithEveryFrame(t *testing.T) {
	var news News
	var got []bool
	for _, e := range []events.Event{
		events.Answer{}, events.Answer{}, events.Answer{Found: true}, events.Sighting{Event: events.Track},
		events.Sighting{Event: events.Lost}, events.Answer{}, events.Answer{Truth: new(*string)}, events.Fault{},
	} {
		got = append(got, news.Is(e))
	}
	if want := []bool{true, false, true, false, true, true, true, true}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// FuzzOrder checks that a command from HTTP or MQTT is accepted only as whole JSON, reads
// back as it is written, and looks only at a place that can be in a picture.
func FuzzOrder(f *testing.F) {
	for _, text := range []string{
		"", "null", `{"command":"stop"}`, `{"command":"look","x":100,"y":80.5}`, `{"command":"look","x":1e308,"y":1e308}`, `{"command":"look","x":-1,"y":0}`,
		`{"command":"find","label":"\ud800"}`, `{"command":"find"}`, `{"command":"home"} {}`, `{"comand":"home"}`, `[1]`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var order, again Order
		if Decode(text, &order) != nil {
			return
		}
		c, err := order.command()
		if err != nil {
			return
		}
		if !json.Valid(bytes.TrimSpace(text)) || !(min(c.X, c.Y) >= 0 && max(c.X, c.Y) <= math.MaxFloat64) {
			t.Fatalf("accepted as %+v", c)
		}
		if text, err = json.Marshal(order); err != nil || Decode(text, &again) != nil || !reflect.DeepEqual(order, again) {
			t.Fatalf("%s came back as %+v, %v", text, again, err)
		}
	})
}
