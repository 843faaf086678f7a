package expect

import (
	"regexp"
	"slices"
	"strings"
)

// subject is the part of a line that an update keeps: a key, or which answer it belongs to.
type subject struct {
	key   string
	file  string
	frame uint64
	nth   int // of that frame's answers, from 1
}

// comment is one that a user wrote in the file.
type comment struct {
	text   string
	about  subject
	beside bool // its line, rather than above it
}

const quotedText = `'[^']*'|"(?:\\.|[^"\\])*"`

var (
	quoted      = regexp.MustCompile(quotedText)
	uncommented = regexp.MustCompile(`^(?:[^#'"]|` + quotedText + `)*`)
)

// subjects returns that of each line. Answers are counted off as they begin, so it does not matter how they are typed.
func subjects(lines []string, answers []Answer) []subject {
	var ofAnswers []subject
	counts := map[subject]int{}
	for _, a := range answers {
		frame := subject{file: a.File, frame: a.Frame}
		counts[frame]++
		ofAnswers = append(ofAnswers, subject{file: a.File, frame: a.Frame, nth: counts[frame]})
	}
	ofLines, begun, open := make([]subject, len(lines)), 0, 0
	for i, line := range lines {
		code := strings.TrimSpace(uncommented.FindString(line))
		bare := quoted.ReplaceAllString(code, "")
		begins := strings.Count(bare, "{") + strings.Count(bare, "[[")
		switch {
		case code == "":
		case open > 0 && begins == 0 && begun <= len(answers):
			ofLines[i] = ofAnswers[begun-1]
		case begins > 0 && begun < len(answers):
			ofLines[i] = ofAnswers[begun]
		default:
			key, _, _ := strings.Cut(code, "=")
			ofLines[i].key = strings.Trim(key, " \t'\"")
		}
		begun, open = begun+begins, open+begins-strings.Count(bare, "}")
	}
	return ofLines
}

func commentsIn(text string, answers []Answer) (comments []comment) {
	lines := strings.Split(text, "\n")
	var about subject
	for i, own := range slices.Backward(subjects(lines, answers)) {
		beside := own != subject{}
		if beside {
			about = own
		}
		if rest := strings.TrimSpace(lines[i][len(uncommented.FindString(lines[i])):]); strings.HasPrefix(rest, "#") {
			comments = append(comments, comment{rest, about, beside})
		}
	}
	slices.Reverse(comments)
	return comments
}

// withComments puts each by the first line on its subject or, if that has gone, at the end.
func withComments(text string, answers []Answer, comments []comment) string {
	pending := map[subject][]comment{}
	for _, c := range comments {
		pending[c.about] = append(pending[c.about], c)
	}
	var out strings.Builder
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, about := range subjects(lines, answers) {
		line := lines[i]
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		for _, c := range pending[about] {
			if c.beside {
				line += " " + c.text
			} else {
				out.WriteString(indent + c.text + "\n")
			}
		}
		out.WriteString(line + "\n")
		delete(pending, about)
	}
	for _, c := range comments {
		if pending[c.about] != nil {
			out.WriteString(c.text + "\n")
		}
	}
	return out.String()
}
