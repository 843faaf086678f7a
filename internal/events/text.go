package events

import (
	"strings"
	"unicode/utf8"
)

// UTF8 returns a name as JSON and TOML can hold it. A file's name is any bytes, and
// those that are not UTF-8 are read as Latin-1, so that two such names stay two.
func UTF8(name string) string {
	var text strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if size == 1 {
			r = rune(name[0])
		}
		text.WriteRune(r)
		name = name[size:]
	}
	return text.String()
}
