package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/alecthomas/kong"

	"example.org/saccade/internal/stream"
)

// secretFlags take URLs with passwords, or env:NAME for one in the environment.
var secretFlags = []string{"--camera", "--mqtt"}

var (
	flagWithValue = regexp.MustCompile(`^--[\w-]+=`)
	variableName  = regexp.MustCompile(`^\w+$`)
)

// cutFlag parts --flag=value after its equals sign. Any other argument is all value.
func cutFlag(arg string) (flag, value string) {
	flag = flagWithValue.FindString(arg)
	return flag, arg[len(flag):]
}

// takeArguments returns the command line, and wipes its secrets from what ps shows.
func takeArguments() (args []string) {
	for _, arg := range os.Args[1:] {
		args = append(args, strings.Clone(arg))
		if _, value := cutFlag(arg); stream.Name(value) != value {
			name, shown := stream.Name(value), unsafe.Slice(unsafe.StringData(value), len(value)) // os.Args lies in the memory that ps reads
			copy(shown, name+strings.Repeat(" ", len(shown)))
		}
	}
	return args
}

// refuseStrayURLs keeps a secret from any code that would take it for a path or a number,
// and quote it in an error or name a file after it.
func refuseStrayURLs(args []string) error {
	if len(args) > 0 && args[0] == "complete" { // which is given a whole line, and quotes none of it
		return nil
	}
	for i, arg := range args {
		flag, value := cutFlag(arg)
		if flag == "" && i > 0 && !strings.HasPrefix(value, "-") {
			flag = args[i-1]
		}
		flag = strings.TrimSuffix(flag, "=")
		wanted := (slices.Contains(secretFlags, flag) || flag == "--actuator") && !slices.Contains(args[:i], "--")
		if wanted || stream.Name(value) == value {
			continue
		}
		if _, err := os.Lstat(value); err != nil {
			return fmt.Errorf("%s looks like a URL, which goes after --camera or --mqtt; if it is a path, begin it with ./", stream.Name(value))
		}
	}
	return nil
}

// readVariables replaces each env:NAME. No variable is read that the command line does not name.
func readVariables(line *kong.Context) error {
	for _, flag := range line.Flags() {
		if !slices.Contains(secretFlags, "--"+flag.Name) {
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
