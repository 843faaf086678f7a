package capture

// pngHeader walks the chunks to the last one.
func pngHeader(r *fields) (header, error) {
	const greyColourType = 0
	h := header{width: int(r.number(16, 4)), height: int(r.number(20, 4))}
	if r.text(12, 4) != "IHDR" && r.err == nil {
		return header{}, errDamaged
	}
	for at := int64(8); r.err == nil; {
		length, kind, body := r.number(at, 4), r.text(at+4, 4), at+8
		at = body + length + 4 // past the checksum
		r.need(at)
		switch {
		case kind == "IEND":
			return h, r.err
		case kind == "eXIf":
			h.orientation = exifOrientation(r.section(body, length))
		case kind == "tRNS" && r.number(25, 1) == greyColourType:
			// OpenCV honours this chunk in colour pictures only.
			white := max(1<<min(r.number(24, 1), 16)-1, int64(1))
			h.transparency = transparency{keyed: true, key: uint32(r.number(body, 2) * opaque / white)}
		case kind == "\x00\x00\x00\x00" && r.err == nil: // space that was reserved and never written
			return h, errCutOff
		}
	}
	return h, r.err
}

// pngAnimated looks for the count of frames, which comes before the pixels.
func pngAnimated(r *fields) bool {
	for at := int64(8); r.err == nil; at += 12 + r.number(at, 4) {
		switch r.text(at+4, 4) {
		case "acTL":
			return r.number(at+8, 4) > 1
		case "IDAT", "\x00\x00\x00\x00":
			return false
		}
	}
	return false
}
