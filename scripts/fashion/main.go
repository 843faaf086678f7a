// Fashion unpacks Fashion-MNIST (Xiao, Rasul and Vollgraf) into DIR/train and
// DIR/test, each with a folder of PNG files for each of the ten labels.
//
//	sudo apt install dataset-fashion-mnist
//	go run ./scripts/fashion DIR
package main

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"

	"example.org/saccade/internal/sim/mnist"
)

var labels = [10]string{"t-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle-boot"}

func main() {
	var line struct {
		Dir  string `arg:"" help:"The folder to write train and test into."`
		From string `default:"/usr/share/datasets/fashion-mnist" help:"The folder of the four gzipped IDX files."`
	}
	command := kong.Parse(&line)
	command.FatalIfErrorf(unpack(line.From, "t10k", filepath.Join(line.Dir, "test")))
	command.FatalIfErrorf(unpack(line.From, "train", filepath.Join(line.Dir, "train")))
}

func unpack(from, set, to string) error {
	items, err := mnist.Read(os.DirFS(from), set)
	if err != nil {
		return fmt.Errorf("%s: %w; install dataset-fashion-mnist, or name its folder with --from", from, err)
	}
	for _, label := range labels {
		if err := os.MkdirAll(filepath.Join(to, label), 0o777); err != nil {
			return err
		}
	}
	encoder := png.Encoder{CompressionLevel: png.NoCompression, BufferPool: new(buffer)} // a file is under a disk block anyway
	for i, item := range items {
		var file bytes.Buffer
		if err := encoder.Encode(&file, item.Picture()); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, labels[item.Label], fmt.Sprintf("%05d.png", i)), file.Bytes(), 0o666); err != nil {
			return err
		}
	}
	_, err = fmt.Println(len(items), "pictures in", to)
	return err
}

// buffer saves the encoder from allocating a megabyte for each picture.
type buffer png.EncoderBuffer

func (b *buffer) Get() *png.EncoderBuffer { return (*png.EncoderBuffer)(b) }
func (b *buffer) Put(*png.EncoderBuffer)  {}
