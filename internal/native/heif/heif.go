// Package heif decodes HEIC and AVIF pictures with libheif.
package heif

// #cgo pkg-config: libheif
// #include <libheif/heif.h>
import "C"

import (
	"errors"
	"image"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// File is a parsed file. It belongs to one goroutine.
type File struct {
	context *C.struct_heif_context
	ids     []C.heif_item_id
}

var loadCodecs = sync.OnceValue(func() error { return asError(C.heif_init(nil)) })

func asError(e C.struct_heif_error) error {
	if e.code == C.heif_error_Ok {
		return nil
	}
	return errors.New(strings.Join(strings.Fields(C.GoString(e.message)), " "))
}

// Parse reads a file's index, which is quick. file must not be empty.
func Parse(file []byte) (*File, error) {
	if err := loadCodecs(); err != nil {
		return nil, err
	}
	f := &File{context: C.heif_context_alloc()}
	C.heif_context_set_max_decoding_threads(f.context, 0) // pictures are read on all cores already
	var primary C.heif_item_id
	err := asError(C.heif_context_read_from_memory(f.context, unsafe.Pointer(&file[0]), C.size_t(len(file)), nil))
	if err == nil {
		err = asError(C.heif_context_get_primary_image_ID(f.context, &primary))
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	all := make([]C.heif_item_id, C.heif_context_get_number_of_top_level_images(f.context))
	C.heif_context_get_list_of_top_level_image_IDs(f.context, unsafe.SliceData(all), C.int(len(all)))
	f.ids = slices.Insert(slices.DeleteFunc(all, func(id C.heif_item_id) bool { return id == primary }), 0, primary)
	return f, nil
}

// Count returns the number of pictures, without thumbnails and depth maps. The main one is the first.
func (f *File) Count() int { return len(f.ids) }

// Picture is upright rows of red, green, blue and perhaps alpha, at 8 bits and without padding.
type Picture struct {
	Pix      []byte
	Size     image.Point
	Channels int
}

func (f *File) handle(n int) (handle *C.struct_heif_image_handle, err error) {
	err = asError(C.heif_context_get_image_handle(f.context, f.ids[n], &handle))
	return handle, err
}

// Size returns the size that picture n declares.
func (f *File) Size(n int) (image.Point, error) {
	handle, err := f.handle(n)
	if err != nil {
		return image.Point{}, err
	}
	defer C.heif_image_handle_release(handle)
	return image.Pt(int(C.heif_image_handle_get_width(handle)), int(C.heif_image_handle_get_height(handle))), nil
}

// Decode decodes picture n.
func (f *File) Decode(n int) (Picture, error) {
	handle, err := f.handle(n)
	if err != nil {
		return Picture{}, err
	}
	defer C.heif_image_handle_release(handle)
	p, layout := Picture{Channels: 3}, uint32(C.heif_chroma_interleaved_RGB)
	if C.heif_image_handle_has_alpha_channel(handle) != 0 {
		p.Channels, layout = 4, C.heif_chroma_interleaved_RGBA
	}
	options := C.heif_decoding_options_alloc()
	defer C.heif_decoding_options_free(options)
	options.convert_hdr_to_8bit = 1
	var decoded *C.struct_heif_image
	if err := asError(C.heif_decode_image(handle, &decoded, C.heif_colorspace_RGB, layout, options)); err != nil {
		return Picture{}, err
	}
	defer C.heif_image_release(decoded)

	const channel = C.heif_channel_interleaved
	var stride C.int
	rows := unsafe.Pointer(C.heif_image_get_plane_readonly(decoded, channel, &stride))
	if rows == nil {
		return Picture{}, errors.New("it has no pixels")
	}
	p.Size = image.Pt(int(C.heif_image_get_width(decoded, channel)), int(C.heif_image_get_height(decoded, channel)))
	p.Pix = make([]byte, 0, p.Size.X*p.Size.Y*p.Channels)
	for y := range p.Size.Y {
		p.Pix = append(p.Pix, unsafe.Slice((*byte)(unsafe.Add(rows, y*int(stride))), p.Size.X*p.Channels)...)
	}
	return p, nil
}

// Close frees the file. It must be called once.
func (f *File) Close() { C.heif_context_free(f.context) }
