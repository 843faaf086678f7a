package record

import (
	"fmt"
	"strconv"
	"strings"
)

// Size is a number of bytes.
type Size int64

// The units.
const (
	MB Size = 1e6
	GB Size = 1e9
)

// UnmarshalText reads a size such as 500MB or 1.5GB.
func (s *Size) UnmarshalText(text []byte) error {
	for name, unit := range map[string]Size{"MB": MB, "GB": GB} {
		number, has := strings.CutSuffix(strings.ToUpper(string(text)), name)
		count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if bytes := count * float64(unit); has && err == nil && bytes >= float64(MB) && bytes <= 1e6*float64(GB) {
			*s = Size(bytes)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size from 1MB up, such as 500MB or 20GB", text)
}

func (s Size) String() string {
	if s >= GB {
		return fmt.Sprintf("%gGB", float64(s)/float64(GB))
	}
	return fmt.Sprintf("%gMB", float64(s)/float64(MB))
}
