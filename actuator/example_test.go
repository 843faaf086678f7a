package actuator_test

import (
	"fmt"
	"log"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pca9685/pca9685test"
)

func Example() {
	chip := pca9685test.New() // on a rig, the bus from i2cbus.Open(1)
	driver, err := pca9685.New(chip, pca9685.DefaultOpts)
	if err != nil {
		log.Fatal(err)
	}
	head, err := actuator.New(driver, actuator.DefaultOpts)
	if err != nil {
		log.Fatal(err)
	}

	move, err := head.Aim(actuator.Pose{Pan: 75 * physic.Degree, Tilt: -10 * physic.Degree})
	if err != nil {
		log.Fatal(err)
	}
	_, still := head.PoseAt(move.Settles)
	fmt.Println("within the limits:", move.To)
	fmt.Println("still once settled:", still)
	fmt.Println("pan pulse:", chip.Pulse(0).Round(time.Microsecond))

	if err := head.Halt(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("after Halt:", chip.Pulse(0))
	// Output:
	// within the limits: pan 30.0°, tilt -10.0°
	// still once settled: true
	// pan pulse: 1.835ms
	// after Halt: 0s
}
