package main

import (
	"fmt"
	"reflect"

	"github.com/alecthomas/kong"
)

// verbatim keeps an argument's bytes. Kong's own mapper goes through JSON, which makes
// a file's name that is not UTF-8 into another.
var verbatim = kong.KindMapper(reflect.String, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}))
