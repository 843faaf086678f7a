package expect

import (
	"regexp"
	"slices"
	"strings"
)

// comment is one that a user wrote in the file.
type comment struct {
	text, about string
	beside      bool // its line, rather than above it
}

var (
	uncommented = regexp.MustCompile(`^(?:[^#'"]|'[^']*'|"(?:\\.|[^"\\])*")*`)
	// subject is the part of a line that an update keeps: an answer's file and frame, or a key.
	subject = regexp.MustCompile(`^\{.*frame=\d+|^[^=]*`)
)

func subjectOf(code string) string { return subject.FindString(strings.Join(strings.Fields(code), "")) }

func commentsIn(text string) (comments []comment) {
	about := ""
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		code := uncommented.FindString(line)
		own := subjectOf(code)
		if own != "" {
			about = own
		}
		if rest := strings.TrimSpace(line[len(code):]); strings.HasPrefix(rest, "#") {
			comments = append(comments, comment{rest, about, own != ""})
		}
	}
	slices.Reverse(comments)
	return comments
}

// withComments puts each by the first line on its subject or, if that has gone, at the end.
func withComments(text string, comments []comment) string {
	pending := map[string][]comment{}
	for _, c := range comments {
		pending[c.about] = append(pending[c.about], c)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		line, about := strings.TrimSuffix(line, "\n"), subjectOf(line)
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
