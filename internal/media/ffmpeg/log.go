package ffmpeg

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Raw frames have no header, so the showinfo filter describes each in the log before its pixels come:
//
//	[info] config in time_base: 1/1000000, frame_rate: 25/1
//	[info] n:   1 pts:  40000 pts_time:0.04 … fmt:yuv420p … sar:1/1 s:320x240 i:P iskey:0 type:P
//	[info] color_range:tv color_space:unknown …
//
// Another thread may write in mid-line, so nothing is anchored to the start of one.
var (
	ratePattern = regexp.MustCompile(`config in time_base: \S+ frame_rate: (\d+/\d+)`)
	// Many complaints are harmless, so damage is known by its words, in FFmpeg 5.1 to 9.
	lossPattern   = regexp.MustCompile(`Error while decoding stream|Decoding error|Error submitting packet to decoder`)
	damagePattern = regexp.MustCompile(`(?i)corrupt decoded frame|error while decoding MB|concealing \d+ DC|invalid as first byte of an EBML|CRC mismatch|Packet mismatch|Failed to open segment`)
	cutPattern    = regexp.MustCompile(`partial file|File ended prematurely|\b(?:mpeg|dhav) @ \w+\] \[warning\] Packet corrupt`)
	codecPattern  = regexp.MustCompile(`Decoder \(codec \w+\) not found|no decoder found|Unknown decoder`)
	errorPattern  = regexp.MustCompile(`\[(?:error|fatal|panic)\] (.*\w)`)
)

// decodingBegins follows the description of the input, whose title or complaints could pass for anything.
const decodingBegins = "[info] Stream mapping:"

// Damage is what the program has complained of.
type Damage struct {
	Lost      int  // frames that could not be decoded
	Concealed bool // a part of a frame was made up, or a part of the file passed over
	CutOff    bool
}

// layout describes a raw frame.
type layout struct {
	width, height int
	fullRange     bool
	is422         bool // else 4:2:0
	matrix        string
	time          time.Duration
	pixelAspect   float64
	frameRate     float64
	damage        Damage // up to here, give or take the few frames by which the decoder is ahead
}

// chromaBytes returns the size of each plane of chroma.
func (l layout) chromaBytes() int {
	if l.is422 {
		return (l.width + 1) / 2 * l.height
	}
	return (l.width + 1) / 2 * ((l.height + 1) / 2)
}

// logReader turns the program's log into layouts.
type logReader struct {
	layouts       []layout // of the frames that have yet to be read
	lastComplaint string
	cause         error // of a failure, where the words for it are known

	decoding, describing bool
	next                 layout
}

func (l *logReader) read(line string) {
	switch {
	case l.decoding && strings.Contains(line, " pts_time:"):
		l.describe(line)
	case l.describing && strings.Contains(line, "color_range:"):
		l.next.fullRange = l.next.fullRange || strings.Contains(line, "color_range:pc")
		l.next.matrix = field(line, "color_space")
		l.layouts, l.describing = append(l.layouts, l.next), false
	default:
		l.note(strings.TrimSpace(line))
	}
}

func field(line, name string) string {
	_, value, _ := strings.Cut(line, " "+name+":")
	value, _, _ = strings.Cut(strings.TrimSpace(value), " ")
	return value
}

func (l *logReader) describe(line string) {
	width, height, _ := strings.Cut(field(line, "s"), "x")
	l.next.width, _ = strconv.Atoi(width) // a zero is refused later
	l.next.height, _ = strconv.Atoi(height)
	if micros, err := strconv.ParseInt(field(line, "pts"), 10, 64); err == nil { // else it has no time, and keeps the last
		l.next.time = time.Duration(micros) * time.Microsecond
	}
	l.next.fullRange, l.next.is422 = strings.HasPrefix(field(line, "fmt"), "yuvj"), field(line, "fmt") == "yuvj422p"
	l.next.pixelAspect = ratio(field(line, "sar"))
	if l.next.pixelAspect == 1 {
		l.next.pixelAspect = 0
	}
	l.describing = true
}

// ratio reads "25/1", and gives 0 for anything that is not positive and finite.
func ratio(text string) float64 {
	above, below, _ := strings.Cut(text, "/")
	a, _ := strconv.Atoi(above)
	b, _ := strconv.Atoi(below)
	if a <= 0 || b <= 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func (l *logReader) note(line string) {
	switch damage := &l.next.damage; {
	case line == decodingBegins:
		l.decoding = true
	case !l.decoding && strings.HasPrefix(line, "[info]"):
	case ratePattern.MatchString(line):
		l.next.frameRate = ratio(ratePattern.FindStringSubmatch(line)[1])
	case lossPattern.MatchString(line):
		damage.Lost++
	case damagePattern.MatchString(line):
		damage.Concealed = true
	case cutPattern.MatchString(line):
		damage.CutOff = true
	case codecPattern.MatchString(line):
		l.cause = ErrCodec
	case strings.Contains(line, "matches no streams"):
		l.cause = ErrNoVideo
	case strings.Contains(line, "Unrecognized option"):
		l.cause = errRelease
	}
	if complaint := errorPattern.FindStringSubmatch(line); complaint != nil {
		l.lastComplaint = complaint[1]
	}
}
