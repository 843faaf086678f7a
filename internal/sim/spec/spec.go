// Package spec describes a simulated rig. It is apart from package sim so that a rig's
// settings can be read without the simulator.
package spec

import (
	"cmp"

	"example.org/saccade/internal/files/tomlfile"
)

// Rig is what a simulated rig is truly like, which the controller is not told.
// It is the [sim] section of the rig's file.
type Rig struct {
	Width       int     `toml:"width"`
	Height      int     `toml:"height"`
	FieldOfView float64 `toml:"field_of_view_deg"`
	FrameRate   float64 `toml:"frame_rate"`
	// Latency is from the middle of a frame's exposure to its arrival.
	Latency  float64 `toml:"camera_latency_ms"`
	Exposure float64 `toml:"exposure_ms"`
	Noise    float64 `toml:"noise"` // in grey levels
	// Rotation, Mirror and Roll are what it takes, in that order, to stand the picture upright.
	Rotation int     `toml:"rotation_deg"`
	Mirror   bool    `toml:"mirror"`
	Roll     float64 `toml:"roll_deg"`

	// Delay is the mean from a command to motion. A servo hears of it with its
	// next pulse, so it varies by 10 ms either way.
	Delay      float64 `toml:"servo_delay_ms"`
	Speed      float64 `toml:"speed_deg_per_s"`
	Backlash   float64 `toml:"backlash_deg"`
	DeadBand   float64 `toml:"dead_band_deg"`
	Sag        float64 `toml:"sag_deg"`
	ClockError float64 `toml:"clock_error"` // of the servo board, as a share
	Swapped    bool    `toml:"swapped"`
	Pan        Axis    `toml:"pan"`
	Tilt       Axis    `toml:"tilt"`
}

// Axis is how one servo is fitted.
type Axis struct {
	Reversed bool    `toml:"reversed"`
	Gain     float64 `toml:"gain"`
	Horn     float64 `toml:"horn_deg"` // where the head points at a pulse of 1500 µs
	MinStop  float64 `toml:"min_stop_deg"`
	MaxStop  float64 `toml:"max_stop_deg"`
}

// Default is a Raspberry Pi camera on a kit of micro servos, wired as expected.
var Default = Rig{
	Width: 640, Height: 480, FieldOfView: 62.2, FrameRate: 30, Latency: 70, Exposure: 8, Noise: 3,
	Delay: 30, Speed: 300, Backlash: 1, DeadBand: 0.5, Sag: 3,
	Pan: Axis{Gain: 1, MinStop: -80, MaxStop: 80}, Tilt: Axis{Gain: 1, MinStop: -40, MaxStop: 50},
}

// Check names the first key that is out of range.
func (s Rig) Check() error {
	within := tomlfile.Within[float64]
	return cmp.Or(
		tomlfile.QuarterTurn("sim.rotation_deg", s.Rotation),
		tomlfile.Within("sim.width", s.Width, 64, 4096), tomlfile.Within("sim.height", s.Height, 64, 4096),
		within("sim.field_of_view_deg", s.FieldOfView, 10, 120), within("sim.frame_rate", s.FrameRate, 1, 240),
		within("sim.exposure_ms", s.Exposure, 0, 100), within("sim.camera_latency_ms", s.Latency, s.Exposure/2, 2000),
		within("sim.noise", s.Noise, 0, 30), within("sim.roll_deg", s.Roll, -45, 45),
		within("sim.servo_delay_ms", s.Delay, 10, 1000), within("sim.speed_deg_per_s", s.Speed, 1, 2000),
		within("sim.backlash_deg", s.Backlash, 0, 10), within("sim.dead_band_deg", s.DeadBand, 0, 10),
		within("sim.sag_deg", s.Sag, 0, 90), within("sim.clock_error", s.ClockError, -0.2, 0.2),
		s.Pan.check("sim.pan", 180), s.Tilt.check("sim.tilt", 90),
	)
}

func (a Axis) check(section string, most float64) error {
	within := tomlfile.Within[float64]
	return cmp.Or(within(section+".gain", a.Gain, 0.2, 5), within(section+".horn_deg", a.Horn, -90, 90),
		within(section+".min_stop_deg", a.MinStop, -most, most), within(section+".max_stop_deg", a.MaxStop, a.MinStop, most))
}
