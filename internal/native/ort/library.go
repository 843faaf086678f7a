package ort

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	binding "github.com/yalue/onnxruntime_go"
)

// Version is the ONNX Runtime release that set-up installs.
const Version = "1.31.1"

// libraryVariable names a library to load instead of searching for one.
const libraryVariable = "SACCADE_ONNXRUNTIME"

// Load loads the runtime's library, once, and reports whether that worked.
var Load = sync.OnceValue(func() error {
	// Unless it finds this as it is loaded, the library stores an identifier and reports to Microsoft.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	path := Library()
	binding.SetSharedLibraryPath(path)
	// Failures come back as errors; the runtime's own log would repeat them.
	if err := binding.InitializeEnvironment(binding.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("cannot load ONNX Runtime 1.31 or newer from %s (%w): install Saccade again, run `make setup` in its checkout, or set %s to the library",
			path, oneLine(err), libraryVariable)
	}
	return binding.DisableTelemetry()
})

// Library returns the file that is loaded. It never looks in the working directory, whose files may be anyone's.
func Library() string {
	if path := os.Getenv(libraryVariable); path != "" {
		return path
	}
	name := "libonnxruntime.so.1"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime." + Version + ".dylib"
	}
	var places []string
	if program, err := os.Executable(); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			places = append(places, filepath.Join(filepath.Dir(program), "..", "lib", "saccade", name))
		}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		places = append(places, filepath.Join(cache, "saccade", "onnxruntime-"+Version, name))
	}
	// Where a package or make install leaves it, for programs that import the library.
	places = append(places, filepath.Join("/usr/local/lib/saccade", name), filepath.Join("/usr/lib/saccade", name))
	for _, path := range places {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return name // left to the system's loader
}
