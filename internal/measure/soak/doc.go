// Package soak tests that a long run leaks nothing. It holds only tests, in a process
// of their own, so that no other test moves the gauges.
package soak
