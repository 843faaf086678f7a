// Package controller finds a target in a camera's frames, follows it, and turns a head after it.
//
// [Seeker.Picture] searches one picture. [Loop.Run] does all the rest: for each frame it
// takes the head's pose and any commands, decides, sends the moves to the head, and gives
// its observers one [Step]. To see how a frame becomes a command, read loop.go for the
// devices, state.go for what is remembered, and then decide.go and look.go.
//
// The work is done by four packages below this one:
//
//   - search picks each gaze, and says when to stop
//   - track keeps what has been found, from frame to frame
//   - steer says where the head goes, and checks it against the picture
//   - world maps between the picture and directions
//
// Frames are read only through a models.Perception, so a new kind of target needs no change
// here. Package calibrate measures a rig of your own.
package controller
