package cli

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"example.org/saccade/models/builtin"
)

// completions are what may stand in some place.
type completions struct {
	Words []string
	Files bool // and the names of files, which the shell knows best
}

// suggestions are for a flag with no enum, by its placeholder. FILE also stands for FILE.png.
var suggestions = map[string]completions{
	"FILE": {Files: true}, "DIR": {Files: true}, "PACK": {Files: true}, "CROP": {Files: true},
	"SOURCE":   {Words: []string{"rpicam"}, Files: true},
	"HEAD":     {Words: []string{"none", "pca9685", "pimoroni", "pwm", "visca://"}},
	"NAME|DIR": {Words: []string{builtin.Clutter, builtin.Digits, builtin.Reference}, Files: true},
	"FILE|DIR": {Files: true},
}

// Complete completes the last of the words that follow the program's name. It goes by kong's
// model, so that the shells' completions cannot go stale. It prints "files" if the shell
// should offer those too, or else "words", and then a word a line.
func Complete(to io.Writer, program *kong.Node, words []string) error {
	if len(words) == 0 {
		words = []string{""}
	}
	before, last := words[:len(words)-1], words[len(words)-1]
	command := program.DefaultCmd
	for _, child := range program.Children {
		if len(before) > 0 && child.Name == before[0] {
			command = child
		}
	}
	flags := slices.Concat(command.AllFlags(true)...)

	var v completions
	switch flag := awaited(flags, before); {
	case flag != nil && flag.Enum != "":
		v.Words = flag.EnumSlice()
	case flag != nil:
		v = suggestions[strings.TrimSuffix(flag.PlaceHolder, path.Ext(flag.PlaceHolder))]
	case len(before) == 0 && !strings.HasPrefix(last, "-"):
		for _, child := range program.Children {
			if !child.Hidden {
				v.Words = append(v.Words, child.Name)
			}
		}
	case len(command.Positional) > 0 && !strings.HasPrefix(last, "-"):
		v.Files = true
	default:
		for _, flag := range flags {
			v.Words = append(v.Words, "--"+flag.Name)
		}
	}
	v.Words = slices.DeleteFunc(slices.Clone(v.Words), func(w string) bool { return w == "" || !strings.HasPrefix(w, last) })
	kind := "words"
	if v.Files {
		kind = "files"
	}
	_, err := fmt.Fprintln(to, strings.Join(append([]string{kind}, v.Words...), "\n"))
	return err
}

// awaited returns the flag whose value comes next, if any.
func awaited(flags []*kong.Flag, before []string) *kong.Flag {
	if n := len(before); n > 0 && before[n-1] == "=" { // the shells' scripts split --flag=value in three
		before = before[:n-1]
	}
	for _, flag := range flags {
		if len(before) > 0 && before[len(before)-1] == "--"+flag.Name && !flag.IsBool() {
			return flag
		}
	}
	return nil
}
