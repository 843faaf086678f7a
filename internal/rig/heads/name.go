package heads

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.org/saccade/actuator/visca"
)

const (
	kindNone     = "none"
	kindPCA9685  = "pca9685"
	kindPimoroni = "pimoroni"
	kindPWM      = "pwm"
	kindVISCA    = "visca"

	viscaPrefix = kindVISCA + "://"
	choices     = "pca9685, pimoroni, pwm or visca://HOST[:PORT]"
)

// Name is a head as the user names it. The zero value is none.
type Name struct {
	kind   string
	camera visca.Address
}

// UnmarshalText reads none, pca9685, pimoroni, pwm or visca://HOST[:PORT].
func (n *Name) UnmarshalText(text []byte) error {
	switch name := string(text); {
	case name == kindNone:
		*n = Name{}
	case name == kindPCA9685 || name == kindPimoroni || name == kindPWM:
		*n = Name{kind: name}
	case name == kindVISCA:
		return errors.New("visca needs the camera's address, as in visca://192.168.0.100")
	case strings.HasPrefix(name, viscaPrefix):
		camera, err := visca.ParseAddress(strings.TrimSuffix(strings.TrimPrefix(name, viscaPrefix), "/"))
		if err != nil {
			return err
		}
		*n = Name{kind: kindVISCA, camera: camera}
	default:
		// Not quoted, since it may be a camera's URL with a password.
		return errors.New("unknown head; use none, " + choices)
	}
	return nil
}

// Kind returns "none", "pca9685", "pimoroni", "pwm" or "visca".
func (n Name) Kind() string { return cmp.Or(n.kind, kindNone) }

// Place tells the head from the others that one computer can reach.
func (n Name) Place(s Settings) string {
	switch n.kind {
	case kindPCA9685:
		return fmt.Sprintf("%s %d %#x", n.kind, s.PCA9685.Bus, uint16(s.PCA9685.Address))
	case kindPimoroni:
		return fmt.Sprint(n.kind, " ", s.Pimoroni.Bus)
	case kindPWM:
		return fmt.Sprint(n.kind, " ", min(s.PWM.FirstGPIO, s.PWM.SecondGPIO))
	}
	return strings.ToLower(n.String())
}

// String returns a text that UnmarshalText reads as the same name.
func (n Name) String() string {
	if n.kind == kindVISCA {
		return viscaPrefix + n.camera.String()
	}
	return n.Kind()
}
