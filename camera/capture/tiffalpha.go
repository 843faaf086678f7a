package capture

import (
	"cmp"
	"encoding/binary"

	"example.org/saccade/internal/native/opencv"
)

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
