package monitor

import (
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
