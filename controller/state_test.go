package controller

import (
	"reflect"
	"testing"
	"time"
)

// A field that JSON leaves out would break a replay after a gap.
func TestNoPartOfTheMemoryIsHidden(t *testing.T) {
	var check func(reflect.Type)
	check = func(of reflect.Type) {
		switch kind := of.Kind(); {
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
			check(of.Elem())
		case kind == reflect.Struct && of != reflect.TypeFor[time.Time]():
			for field := range of.Fields() {
				if check(field.Type); !field.IsExported() {
					t.Errorf("%v.%s is not saved", of, field.Name)
				}
			}
		}
	}
	check(reflect.TypeFor[memory]())
}
