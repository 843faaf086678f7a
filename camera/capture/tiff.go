package capture

import "example.org/saccade/camera"

// TIFF tags. EXIF data is a TIFF without pixels.
const (
	tagWidth        = 256
	tagHeight       = 257
	tagBits         = 258
	tagStripOffsets = 273
	tagOrientation  = 274
	tagSamples      = 277
	tagStripSizes   = 279
	tagPlanar       = 284
	tagTileOffsets  = 324
	tagTileSizes    = 325
	tagExtraSamples = 338
)

// lastValues reads a TIFF's first directory and returns the last value of each
// tag that holds unsigned numbers.
func lastValues(r *fields) map[int64]int64 {
	const entrySize = 12
	sizeOf := map[int64]int64{3: 2, 4: 4, 5: 8} // short, long, rational
	r.littleEndian = r.text(0, 2) == "II"
	directory := r.number(4, 4)
	entries := r.number(directory, 2)
	r.need(directory + 2 + entries*entrySize + 4)
	values := map[int64]int64{}
	for at := directory + 2; entries > 0 && r.err == nil; at, entries = at+entrySize, entries-1 {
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

// tiffHeader leaves the orientation out, because OpenCV always applies a TIFF's.
func tiffHeader(r *fields) (header, error) {
	const associatedAlpha, separatePlanes = 1, 2
	tags := lastValues(r)
	r.need(tags[tagStripOffsets] + tags[tagStripSizes])
	r.need(tags[tagTileOffsets] + tags[tagTileSizes])
	if r.err == nil && (tags[tagWidth] == 0 || tags[tagHeight] == 0) {
		return header{}, errDamaged
	}
	if r.err == nil && tags[tagPlanar] == separatePlanes && tags[tagSamples] > 1 && tags[tagBits] > 8 {
		return header{}, errDamaged // OpenCV would take the planes for interleaved pixels
	}
	return header{
		width:  int(tags[tagWidth]),
		height: int(tags[tagHeight]),
		// libtiff premultiplies whatever it reads as 8 bits.
		transparency: transparency{premultiplied: tags[tagBits] <= 8 || tags[tagExtraSamples] == associatedAlpha},
	}, r.err
}

// exifOrientation returns the orientation in EXIF data, or upright if it has none.
func exifOrientation(r *fields) camera.Orientation {
	if prefix := "Exif\x00\x00"; r.text(0, len(prefix)) == prefix {
		r = r.section(int64(len(prefix)), r.size-int64(len(prefix)))
	}
	return map[int64]camera.Orientation{
		2: camera.MirrorX,
		3: camera.Rotate180,
		4: camera.MirrorY,
		5: camera.Transpose,
		6: camera.Rotate90,
		7: camera.Rotate180 | camera.Transpose,
		8: camera.Rotate270,
	}[lastValues(r)[tagOrientation]]
}
