// Package contract has only tests: what actuator.Driver promises, checked on every
// driver against the emulator of its device. A new driver adds a rig to them.
package contract
