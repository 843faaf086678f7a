// Package pca9685 drives a head's two hobby servos through NXP's PCA9685, a
// 16-channel PWM chip on I2C. It has run only against the emulator in
// pca9685test.
//
// The chip has no watchdog: if the process dies without Release, the pulses go
// on for as long as it has power.
//
// # Data sheet
//
// https://www.nxp.com/docs/en/data-sheet/PCA9685.pdf
package pca9685
