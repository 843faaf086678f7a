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

	want := actuator.Pose{Pan: 75 * physic.Degree, Tilt: -10 * physic.Degree}
	if err := head.Aim(want); err != nil {
		log.Fatal(err)
	}
	for head.PoseAt(time.Now()).State != actuator.Arrived {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Println("within the limits:", head.PoseAt(time.Now()).Pose)
	fmt.Println("pan pulse:", chip.Pulse(0).Round(time.Microsecond))

	if err := head.Halt(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("after Halt:", chip.Pulse(0))
	// Output:
	// within the limits: pan 20.0°, tilt -10.0°
	// pan pulse: 1.723ms
	// after Halt: 0s
}
