// Package proof holds the tests that record the simulated rig and replay it. They are
// apart from package replay's own, which need no OpenCV and so are easily cross-compiled.
package proof
