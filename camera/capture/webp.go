package capture

// webpHeader walks the chunks, the first of which gives the size.
func webpHeader(r *fields) (h header, err error) {
	const first, sideMask = 20, 1<<14 - 1
	r.littleEndian = true
	switch r.text(first-8, 4) {
	case "VP8 ":
		h.width, h.height = int(r.number(first+6, 2)&sideMask), int(r.number(first+8, 2)&sideMask)
	case "VP8L":
		sides := int(r.number(first+1, 4))
		h.width, h.height = sides&sideMask+1, sides>>14&sideMask+1
	case "VP8X":
		h.width, h.height = int(r.number(first+4, 3))+1, int(r.number(first+7, 3))+1
	default:
		if r.err == nil {
			return h, errDamaged
		}
	}
	end := 8 + r.number(4, 4)
	r.need(end)
	for body := int64(first); body < end && r.err == nil; {
		length := r.number(body-4, 4)
		if r.text(body-8, 4) == "EXIF" {
			h.orientation = exifOrientation(r.section(body, length))
		}
		body += length + length%2 + 8
	}
	return h, r.err
}
