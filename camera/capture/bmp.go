package capture

func bmpHeader(r *fields) (header, error) {
	const (
		coreHeaderSize = 12 // the oldest kind, with 16-bit sides
		fullHeaderSize = 124
		runLength8     = 1
		runLength4     = 2
	)
	r.littleEndian = true
	var width, height, bits, compression int64
	switch size := r.number(14, 4); {
	case size > fullHeaderSize:
		return header{}, errDamaged
	case size == coreHeaderSize:
		width, height, bits = r.number(18, 2), r.number(20, 2), r.number(24, 2)
	default:
		width, height = r.number(18, 4), int64(int32(r.number(22, 4)))
		height = max(height, -height) // negative if the rows run downwards
		bits, compression = r.number(28, 2), r.number(30, 4)
	}
	if compression == runLength8 || compression == runLength4 {
		r.need(r.number(10, 4) + r.number(34, 4))
	} else {
		r.need(r.number(10, 4) + (width*bits+31)/32*4*height)
	}
	return header{width: int(width), height: int(height), transparency: transparency{maybePadding: true}}, r.err
}
