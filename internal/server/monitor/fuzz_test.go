package monitor

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"testing"
)

// FuzzOrder checks that a command from HTTP or MQTT is accepted only as whole JSON, reads
// back as it is written, and looks only at a place that can be in a picture.
func FuzzOrder(f *testing.F) {
	for _, text := range []string{
		"", "null", `{"command":"stop"}`, `{"command":"look","x":100,"y":80.5}`, `{"command":"look","x":1e308,"y":1e308}`, `{"command":"look","x":-1,"y":0}`,
		`{"command":"find","label":"\ud800"}`, `{"command":"find"}`, `{"command":"home"} {}`, `{"comand":"home"}`, `[1]`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var order, again Order
		if Decode(text, &order) != nil {
			return
		}
		c, err := order.command()
		if err != nil {
			return
		}
		if !json.Valid(bytes.TrimSpace(text)) || !(min(c.X, c.Y) >= 0 && max(c.X, c.Y) <= math.MaxFloat64) {
			t.Fatalf("accepted as %+v", c)
		}
		if text, err = json.Marshal(order); err != nil || Decode(text, &again) != nil || !reflect.DeepEqual(order, again) {
			t.Fatalf("%s came back as %+v, %v", text, again, err)
		}
	})
}
