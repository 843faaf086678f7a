package tomlfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Set returns a valid document with one dotted key of bare words set to a string,
// number or boolean. All else stays as it was typed, comments included.
func Set(document []byte, key string, value any) ([]byte, error) {
	text, err := AsUTF8(document)
	if err != nil {
		return nil, err
	}
	line, err := toml.Marshal(map[string]any{"": value})
	if err != nil {
		return nil, err
	}
	e := editor{text: text, key: strings.Split(key, "."), value: string(bytes.TrimSpace(bytes.SplitN(line, []byte("="), 2)[1])), eol: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		e.eol = "\r\n"
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		e.text = append(text, e.eol...)
	}
	return e.edit()
}

type editor struct {
	text       []byte
	key        []string
	value, eol string
	parser     unstable.Parser
}

func (e *editor) edit() ([]byte, error) {
	var table []string
	// The deepest table that the key lies under, where its last line ends, and
	// whether it has dotted keys that rule out a header for the rest of the way.
	depth, end, dotted := 0, 0, false
	for e.parser.Reset(e.text); e.parser.NextExpression(); {
		node := e.parser.Expression()
		path, last := e.path(node, table)
		if node.Kind == unstable.KeyValue {
			if edited, ok := e.within(node, path); ok {
				return edited, nil
			}
			last = int(node.Raw.Offset + node.Raw.Length)
		} else if table = path; len(table) > depth && e.shared(table) == len(table) {
			depth, dotted = len(table), false
		}
		if len(table) == depth && e.shared(table) == depth {
			end, dotted = last+bytes.IndexByte(e.text[last:], '\n')+1, dotted || e.shared(path) > depth
		}
	}
	if err := e.parser.Error(); err != nil {
		return nil, err
	}
	if parent := len(e.key) - 1; depth < parent && !dotted {
		return fmt.Appendf(e.text, "%[1]s[%s]%[1]s%[3]s%[1]s", e.eol, strings.Join(e.key[:parent], "."), e.entry(parent)), nil
	}
	return e.splice(end, 0, e.entry(depth)+e.eol), nil
}

// path returns a node's whole key, and where that ends in the text.
func (e *editor) path(node *unstable.Node, table []string) (path []string, end int) {
	if node.Kind == unstable.KeyValue {
		path = slices.Clone(table)
	}
	for parts := node.Key(); parts.Next(); {
		path, end = append(path, string(parts.Node().Data)), int(parts.Node().Raw.Offset+parts.Node().Raw.Length)
	}
	return path, end
}

// within edits a key and value that are the one sought, or an inline table that holds it.
func (e *editor) within(node *unstable.Node, path []string) ([]byte, bool) {
	if e.shared(path) < len(path) {
		return nil, false
	}
	_, start := e.path(node, nil)
	start += bytes.IndexByte(e.text[start:], '=') + 1
	start = len(e.text) - len(bytes.TrimLeft(e.text[start:], " \t"))
	if len(path) == len(e.key) {
		return e.splice(start, int(node.Raw.Offset+node.Raw.Length)-start, e.value), true
	}
	entry := e.entry(len(path))
	for children := node.Value().Children(); children.Next(); entry = e.entry(len(path)) + ", " {
		inner, _ := e.path(children.Node(), path)
		if edited, ok := e.within(children.Node(), inner); ok {
			return edited, true
		}
	}
	return e.splice(start+1, 0, entry), true
}

// shared returns how many parts a path has in common with the key. The decoder ignores case.
func (e *editor) shared(path []string) (n int) {
	for n < min(len(path), len(e.key)) && strings.EqualFold(path[n], e.key[n]) {
		n++
	}
	return n
}

func (e *editor) entry(depth int) string { return strings.Join(e.key[depth:], ".") + " = " + e.value }

func (e *editor) splice(at, length int, with string) []byte {
	return slices.Concat(e.text[:at], []byte(with), e.text[at+length:])
}
