package child

import "bytes"

// Lines is a writer for a program's output, which passes on each line as it is completed.
type Lines struct {
	Each    func(line string) // without its newline
	pending []byte
}

func (l *Lines) Write(text []byte) (int, error) {
	l.pending = append(l.pending, text...)
	for {
		line, rest, complete := bytes.Cut(l.pending, []byte("\n"))
		if !complete {
			return len(text), nil
		}
		l.Each(string(line))
		l.pending = rest
	}
}
