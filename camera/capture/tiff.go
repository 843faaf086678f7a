package capture

import (
	"cmp"
	"encoding/binary"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
)

// TIFF tags. EXIF data is a TIFF without pixels.
const (
	tagSubfile      = 254
	tagWidth        = 256
	tagHeight       = 257
	tagBits         = 258
	tagCompression  = 259
	tagPhotometric  = 262
	tagStripOffsets = 273
	tagOrientation  = 274
	tagSamples      = 277
	tagStripSizes   = 279
	tagPlanar       = 284
	tagPredictor    = 317
	tagTileWidth    = 322
	tagTileOffsets  = 324
	tagTileSizes    = 325
	tagExtraSamples = 338
	tagThumbnail    = 513
)

const tiffEntrySize = 12

// The values of tagPhotometric for grey.
const whiteIsZero, blackIsZero = 0, 1

func firstDirectory(r *fields) int64 {
	r.littleEndian = r.text(0, 2) == "II"
	return r.number(4, 4)
}

// lastValues returns the last value of each tag in a directory that holds unsigned numbers.
func lastValues(r *fields, directory int64) map[int64]int64 {
	sizeOf := map[int64]int64{3: 2, 4: 4, 5: 8} // short, long, rational
	entries := r.number(directory, 2)
	r.need(directory + 2 + entries*tiffEntrySize + 4)
	values := map[int64]int64{}
	for at := directory + 2; entries > 0 && r.err == nil; at, entries = at+tiffEntrySize, entries-1 {
		tag, kind, count, first := r.number(at, 2), r.number(at+2, 2), r.number(at+4, 4), at+8
		size := sizeOf[kind]
		if _, repeated := values[tag]; repeated || count*size == 0 { // libtiff, too, keeps the first
			continue
		}
		if count*size > 4 {
			first = r.number(first, 4)
		}
		values[tag] = r.number(first+(count-1)*size, int(size))
	}
	return values
}

// tiffPages follows the chain of directories, past thumbnails and masks. One that
// cannot be read counts, so that it is reported.
func tiffPages(r *fields) (pages []pictureFormat) {
	const reducedOrMask = 1 | 4
	seen := map[int64]bool{0: true}
	for at := firstDirectory(r); !seen[at] && r.err == nil; at = r.number(at+2+r.number(at, 2)*tiffEntrySize, 4) {
		seen[at] = true
		if tags := lastValues(r, at); tags[tagSubfile]&reducedOrMask == 0 && tags[tagThumbnail] == 0 {
			pages = append(pages, tiffPage(at))
		}
	}
	return pages
}

func tiffPage(directory int64) pictureFormat {
	return pictureFormat{
		name:   "TIFF",
		header: func(r *fields) (header, error) { return tiffHeaderAt(r, directory) },
		decode: func(file []byte, _ bool) (opencv.Pixels, error) { return decodeTIFFAt(file, directory) },
	}
}

func decodeTIFF(file []byte, _ bool) (opencv.Pixels, error) {
	return decodeTIFFAt(file, firstDirectory(inMemory(file)))
}

// decodeTIFFAt makes a directory the file's first, which is the only one that OpenCV decodes from memory.
func decodeTIFFAt(file []byte, directory int64) (opencv.Pixels, error) {
	r := inMemory(file)
	var order binary.ByteOrder = binary.BigEndian
	if file[0] == 'I' {
		order, r.littleEndian = binary.LittleEndian, true
	}
	order.PutUint32(file[4:], uint32(directory))
	if tags := lastValues(r, directory); r.err == nil && hasGreyAlpha(tags) {
		return decodeGreyAlpha(file, order, directory, tags)
	}
	return decodeWithOpenCV(file, false)
}

func tiffHeader(r *fields) (header, error) { return tiffHeaderAt(r, firstDirectory(r)) }

// tiffHeaderAt leaves the orientation out wherever OpenCV sees it, because that always applies a TIFF's.
func tiffHeaderAt(r *fields, directory int64) (header, error) {
	const associatedAlpha, separatePlanes = 1, 2
	tags := lastValues(r, directory)
	r.need(tags[tagStripOffsets] + tags[tagStripSizes])
	r.need(tags[tagTileOffsets] + tags[tagTileSizes])
	if r.err == nil && (tags[tagWidth] == 0 || tags[tagHeight] == 0) {
		return header{}, errDamaged
	}
	if r.err == nil && tags[tagPlanar] == separatePlanes && tags[tagSamples] > 1 && tags[tagBits] > 8 {
		return header{}, errDamaged // OpenCV would take the planes for interleaved pixels
	}
	h := header{width: int(tags[tagWidth]), height: int(tags[tagHeight])}
	h.transparency.premultiplied = tags[tagExtraSamples] == associatedAlpha
	switch {
	case !hasGreyAlpha(tags): // libtiff premultiplies whatever it reads as 8 bits
		h.transparency.premultiplied = h.transparency.premultiplied || tags[tagBits] <= 8
	case r.err == nil && tags[tagPlanar] == separatePlanes:
		return header{}, errDamaged
	default:
		h.orientation = orientations[tags[tagOrientation]]
	}
	return h, r.err
}

// exifOrientation returns the orientation in EXIF data, or upright if it has none.
func exifOrientation(r *fields) camera.Orientation {
	if prefix := "Exif\x00\x00"; r.text(0, len(prefix)) == prefix {
		r = r.section(int64(len(prefix)), r.size-int64(len(prefix)))
	}
	return orientations[lastValues(r, firstDirectory(r))[tagOrientation]]
}

// orientations has the meaning of each value of tagOrientation.
var orientations = map[int64]camera.Orientation{
	2: camera.MirrorX,
	3: camera.Rotate180,
	4: camera.MirrorY,
	5: camera.Transpose,
	6: camera.Rotate90,
	7: camera.Rotate180 | camera.Transpose,
	8: camera.Rotate270,
}

// OpenCV drops the alpha of a grey TIFF. So it is told of a plain grey picture of twice the
// width, and what it would then get wrong is done here.

func hasGreyAlpha(tags map[int64]int64) bool {
	return tags[tagSamples] == 2 && tags[tagPhotometric] <= blackIsZero && tags[tagExtraSamples] != 0
}

// decodeGreyAlpha rewrites the directory, and leaves the orientation to the caller.
func decodeGreyAlpha(file []byte, order binary.ByteOrder, directory int64, tags map[int64]int64) (opencv.Pixels, error) {
	const long, unknownTag = 4, 0xffff
	values := map[int64]int64{tagWidth: 2 * tags[tagWidth], tagTileWidth: 2 * tags[tagTileWidth], tagSamples: 1, tagPhotometric: blackIsZero}
	for i := range int64(order.Uint16(file[directory:])) {
		entry := file[directory+2+i*tiffEntrySize:]
		tag := int64(order.Uint16(entry))
		if value, changes := values[tag]; changes {
			order.PutUint16(entry[2:], long)
			order.PutUint32(entry[4:], 1)
			order.PutUint32(entry[8:], uint32(value))
		} else if tag == tagExtraSamples || tag == tagPredictor || tag == tagOrientation {
			order.PutUint16(entry, unknownTag)
		}
	}
	p, err := decodeWithOpenCV(file, false)
	if err != nil {
		return p, err
	}
	if p.Channels != 1 || int64(p.Width) != values[tagWidth] {
		return opencv.Pixels{}, errDamaged
	}
	p.Width, p.Channels = p.Width/2, 2
	restoreSamples(p, tags)
	return p, nil
}

// restoreSamples undoes the predictor, which begins anew in each tile's row, and a negative's inversion.
func restoreSamples(p opencv.Pixels, tags map[int64]int64) {
	const differences, uncompressed, packBits = 2, 1, 32773
	get, put := func(i int) uint16 { return uint16(p.Pix[i]) }, func(i int, v uint16) { p.Pix[i] = byte(v) }
	if p.Wide {
		get = func(i int) uint16 { return binary.NativeEndian.Uint16(p.Pix[2*i:]) }
		put = func(i int, v uint16) { binary.NativeEndian.PutUint16(p.Pix[2*i:], v) }
	}
	samples, run := 2*p.Width*p.Height, cmp.Or(int(tags[tagTileWidth]), p.Width)
	if tags[tagPredictor] == differences && tags[tagCompression] > uncompressed && tags[tagCompression] != packBits {
		for i := range samples {
			if x := i / 2 % p.Width; x%run > 0 {
				put(i, get(i)+get(i-2))
			}
		}
	}
	if tags[tagPhotometric] == whiteIsZero {
		for i := 0; i < samples; i += 2 {
			put(i, ^get(i))
		}
	}
}
