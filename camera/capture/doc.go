// Package capture reads frames from pictures, folders, videos, cameras and
// network streams, through OpenCV, and from a Raspberry Pi's camera module.
//
// Each error about an input is one line that names the input, the cause and the
// remedy. The decoders themselves print nothing.
package capture
