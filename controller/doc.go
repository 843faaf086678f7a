// Package controller finds a target in a camera's frames, follows it, and turns a head after it.
//
// It reads frames only through a models.Perception, at one gaze at a time: a place and a
// scale. A cheap glance (Where) proposes places, and a close fixation (What) reads one.
// So a new kind of target needs no change here.
//
// [Seeker.Picture] searches one picture. [Loop.Run] does all the rest, and gives its
// observers one [Step] for each frame. A frame becomes a command in this way:
//
//	Loop.sense           loop.go    the frame, the head's pose at its time, and any commands
//	decider.see          decide.go  places the frame in the world; state.go has what is remembered
//	decider.look         look.go    follows the target, or else searches (search.go)
//	Steering.Centre      steer      turns the target's direction into a course, as a Move
//	Loop.act             loop.go    sends each Move to the head
//
// The work is done by four packages below this one:
//
//   - search picks each gaze, and says when to stop
//   - track keeps what has been found, from frame to frame
//   - steer says where the head goes, and checks it against the picture
//   - world maps between the picture and directions
//
// Package calibrate measures a rig of your own.
package controller
