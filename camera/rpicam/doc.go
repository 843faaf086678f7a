// Package rpicam reads a Raspberry Pi camera module, by running rpicam-vid as a
// child process. It needs no cgo.
//
// Left to itself, rpicam-vid answers a request for small frames with a sensor mode
// that sees as little as a sixth of the scene. This package names the mode that
// sees all of it, and asks for frames of the same shape.
//
// The program's options are described at
// https://www.raspberrypi.com/documentation/computers/camera_software.html.
package rpicam
