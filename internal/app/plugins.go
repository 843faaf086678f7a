package app

import (
	"cmp"
	"fmt"

	"example.org/saccade/controller"
	"example.org/saccade/internal/app/watchdog"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
)

// Plugin takes part in a run, as the recorder and the server do. Attach and Event are
// called on the loop's goroutine. Event and Close may be nil.
type Plugin struct {
	// Attach is given the loop, fully wired and with its Remote, just before it runs.
	Attach func(*controller.Loop) error
	// Event is told of every event, printed or not. It must not wait.
	Event func(events.Event)
	Close func() error
}

const usualRecordLimit = 2 * record.GB

// addRecorder makes the folder at once, so that a fault in it costs no run. Recording starts with the loop.
func (j *Job) addRecorder(s *session) error {
	if j.Record == "" {
		return nil
	}
	folder, err := record.NewFolder(j.Record)
	if err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	plugin := new(Plugin)
	plugin.Attach = func(loop *controller.Loop) error {
		recorder, err := record.Start(folder, loop, record.Opts{
			Source: s.source.Name, Limit: cmp.Or(j.RecordLimit, usualRecordLimit), Trouble: s.fault,
			Live: j.RealTime || !j.Sim && loop.Pace != nil, // only a live camera has a deadline
		})
		if err != nil {
			return fmt.Errorf("--record: %w", err)
		}
		plugin.Event = recorder.Event
		plugin.Close = func() error {
			if err := recorder.Close(); err != nil {
				return fmt.Errorf("the recording is incomplete: %w", err)
			}
			return nil
		}
		return nil
	}
	s.plugins = append(s.plugins, plugin)
	return nil
}

// addWatchdog reports to systemd, if that is listening.
func (j *Job) addWatchdog(s *session) error {
	dog, err := watchdog.New()
	if dog == nil {
		return err
	}
	if j.demo != nil { // which, unlike a camera, gives no frames while it is paused
		dog.Idle = func() bool { return j.demo.Hold() != "" }
	}
	s.plugins = append(s.plugins, &Plugin{Attach: dog.Attach, Close: dog.Close})
	return nil
}
