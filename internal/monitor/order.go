package monitor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.org/saccade/controller"
)

// Order is a command as another program writes it.
type Order struct {
	Command controller.CommandKind `json:"command"`
	X       *float64               `json:"x"`
	Y       *float64               `json:"y"`
	Label   *string                `json:"label"`
}

func (o Order) command() (controller.Command, error) {
	c := controller.Command{Kind: o.Command}
	switch {
	case c.Kind == controller.Look && (o.X == nil || o.Y == nil):
		return c, errors.New("look needs x and y, in pixels")
	case c.Kind == controller.Look:
		c.X, c.Y = *o.X, *o.Y
	case c.Kind == controller.Find && o.Label == nil:
		return c, errors.New(`find needs a label, or "" for any`)
	case c.Kind == controller.Find:
		c.Label = *o.Label
	}
	return c, c.Check()
}

// Decode reads one JSON object, or none, into a struct. It refuses unknown fields,
// which are likely misspelt.
func Decode(text []byte, into any) error {
	if text = bytes.TrimSpace(text); len(text) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case mistyped && wrong.Field != "":
		return fmt.Errorf("%s cannot be the %s that was given", wrong.Field, wrong.Value)
	case mistyped || err == nil && decoder.InputOffset() < int64(len(text)):
		return errors.New("send one JSON object")
	case err != nil:
		return fmt.Errorf("bad JSON: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
