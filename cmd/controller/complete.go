package main

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"example.org/saccade/internal/app/complete"
	"example.org/saccade/models/builtin"
)

// completeCommand answers the shells' scripts in scripts/packaging.
type completeCommand struct {
	Words []string `arg:"" optional:""`
}

// suggestions are by a flag's placeholder.
var suggestions = map[string]complete.Values{
	"FILE": {Files: true}, "DIR": {Files: true}, "PACK": {Files: true}, "CROP": {Files: true},
	"SOURCE":   {Words: []string{"rpicam"}, Files: true},
	"HEAD":     {Words: []string{"none", "pca9685", "pimoroni", "pwm", "visca://"}},
	"NAME|DIR": {Words: []string{builtin.Clutter, builtin.Digits, builtin.Reference}, Files: true},
	"FILE|DIR": {Files: true},
}

// Run prints "files" if the shell should offer those too, or else "words", and then a word a line.
func (c *completeCommand) Run(line *kong.Context) error {
	values := complete.Line(line.Model.Node, c.Words, suggestions)
	_, err := fmt.Println(strings.Join(append([]string{map[bool]string{false: "words", true: "files"}[values.Files]}, values.Words...), "\n"))
	return err
}
