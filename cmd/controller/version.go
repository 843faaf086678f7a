package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the linker in a package or an installed program.
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	info, _ := debug.ReadBuildInfo()
	_, err := fmt.Println("controller", cmp.Or(version, info.Main.Version), info.GoVersion, runtime.GOOS+"/"+runtime.GOARCH)
	return err
}
