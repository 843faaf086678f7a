package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/alecthomas/kong"

	"example.org/saccade/internal/media/stream"
	"example.org/saccade/models/builtin"
)

// secretFlags take URLs with passwords, or env:NAME for one in the environment.
var secretFlags = []string{"camera", "mqtt"}

var (
	flagWithValue = regexp.MustCompile(`^--[\w-]+=`)
	variableName  = regexp.MustCompile(`^\w+$`)
)

// withoutSecrets returns an argument as it may be shown.
func withoutSecrets(arg string) string {
	flag := flagWithValue.FindString(arg)
	return flag + stream.Name(arg[len(flag):])
}

// TakeArguments returns the command line, and wipes its secrets from what ps shows.
func TakeArguments() (args []string) {
	for _, arg := range os.Args[1:] {
		args = append(args, strings.Clone(arg))
		if shown := withoutSecrets(arg); shown != arg {
			overwrite(arg, shown)
		}
	}
	return args
}

// overwrite changes a string of os.Args in place, since that is the memory that ps reads.
func overwrite(arg, text string) {
	memory := unsafe.Slice(unsafe.StringData(arg), len(arg))
	copy(memory, text+strings.Repeat(" ", len(arg)))
}

// verbatim keeps an argument's bytes. Kong's own mapper goes through JSON, which makes
// a file's name that is not UTF-8 into another.
var verbatim = kong.KindMapper(reflect.String, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}))

// Parse reads arguments into a new Grammar, which has kong's tags.
//
// It returns no error from a parser that has seen a secret, as that may quote any
// piece of any argument. A line that fails is parsed again without its secrets, for the error.
func Parse[Grammar any](args []string, options ...kong.Option) (*kong.Context, error) {
	options = append(options, verbatim)
	line, err := kong.Must(new(Grammar), options...).Parse(args)
	if err == nil {
		return line, cmp.Or(refuseStrayURLs(line), readVariables(line))
	}
	var shown []string
	var url string
	for _, arg := range args {
		masked := withoutSecrets(arg)
		shown = append(shown, masked)
		if masked != arg {
			url = masked
		}
	}
	if url == "" {
		return nil, err
	}
	// Either the secret itself is at fault, or --camera is missing, for which kong has no hint.
	if _, err = kong.Must(new(Grammar), options...).Parse(shown); err == nil || err.Error() == "unexpected argument "+url {
		return nil, strayURL(url)
	}
	return nil, err
}

func strayURL(shown string) error {
	return fmt.Errorf("%s looks like a URL, which goes after --camera or --mqtt; if it is a path, begin it with ./", shown)
}

// refuseStrayURLs keeps a secret from any code that would take it for a path, and quote it
// in an error or name a file after it.
func refuseStrayURLs(line *kong.Context) error {
	if line.Selected().Passthrough { // complete is given a whole line, and quotes none of it
		return nil
	}
	values := slices.Clone(line.Selected().Positional)
	for _, flag := range line.Flags() {
		if !slices.Contains(secretFlags, flag.Name) {
			values = append(values, flag.Value)
		}
	}
	for _, value := range values {
		for _, text := range stringsIn(value.Target) {
			if stream.Name(text) != text && !isPath(text, isOutput(line, value.Name)) {
				return strayURL(stream.Name(text))
			}
		}
	}
	return nil
}

func stringsIn(value reflect.Value) []string {
	if value.Kind() == reflect.String {
		return []string{value.String()}
	}
	list, _ := reflect.TypeAssert[[]string](value)
	return list
}

// isOutput reports whether a flag takes a path that need not exist yet.
func isOutput(line *kong.Context, flag string) bool {
	switch flag {
	case "out", "figure", "cards", "record", "checkpoints":
		return true
	case "config":
		return line.Selected().Name == "calibrate"
	case "expect":
		return slices.ContainsFunc(line.Flags(), func(f *kong.Flag) bool { return f.Name == "update" && f.Target.Bool() })
	}
	return false
}

// isPath reports whether text names an input that exists, or an output. Of an output, only a
// first folder with a colon, as in rtsp://… or cam:554/…, has to exist.
func isPath(text string, output bool) bool {
	if output {
		folder, _, nested := strings.Cut(text, "/")
		if !nested || !strings.Contains(folder, ":") {
			return true
		}
		text = folder
	}
	_, err := os.Lstat(text)
	return err == nil
}

// readVariables replaces each env:NAME. No variable is read that the command line does not name.
func readVariables(line *kong.Context) error {
	for _, flag := range line.Flags() {
		if !slices.Contains(secretFlags, flag.Name) {
			continue
		}
		name, indirect := strings.CutPrefix(flag.Target.String(), "env:")
		switch {
		case !indirect:
		case !variableName.MatchString(name): // but perhaps its value, so it is not quoted
			return fmt.Errorf("--%s: env: takes the name of a variable, without a $", flag.Name)
		case os.Getenv(name) == "":
			return fmt.Errorf("--%s: the environment variable %s is empty or not set", flag.Name, name)
		default:
			flag.Target.SetString(os.Getenv(name))
		}
	}
	return nil
}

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
