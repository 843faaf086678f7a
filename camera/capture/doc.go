// Package capture reads frames from pictures, folders, videos, USB cameras, network
// streams and a Raspberry Pi's camera module. Video other than MJPEG streams is decoded
// by the ffmpeg program, which must be on PATH.
//
// Each error about an input is one line that names the input, the cause and the
// remedy. The decoders themselves print nothing.
package capture
