// Package complete suggests the next word of a command line from kong's model of it,
// so that the shells' completions cannot go stale.
package complete

import (
	"path"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Values are what may stand in some place.
type Values struct {
	Words []string
	Files bool // and the names of files, which the shell knows best
}

// Line completes the last of the words that follow the program's name. A flag's value
// comes from its enum, or else from byPlaceholder, where FILE also stands for FILE.png.
func Line(program *kong.Node, words []string, byPlaceholder map[string]Values) Values {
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

	var v Values
	switch flag := awaited(flags, before); {
	case flag != nil && flag.Enum != "":
		v.Words = flag.EnumSlice()
	case flag != nil:
		v = byPlaceholder[strings.TrimSuffix(flag.PlaceHolder, path.Ext(flag.PlaceHolder))]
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
	return v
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
