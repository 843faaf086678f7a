// These loops are written for the compiler to vectorise, which GCC does only at this level.
#ifndef __clang__
#pragma GCC optimize("O3")
#endif

#include "remix.h"

#include <vector>

namespace {

unsigned char clamped(short level) { return level < 0 ? 0 : level > 255 ? 255 : level; }

short mixed(short cb, short cr, short ofCb, short ofCr) { return (cb * ofCb + cr * ofCr + SACCADE_REMIX_UNIT / 2) >> SACCADE_REMIX_BITS; }

void lift(unsigned char *__restrict luma, const short *__restrict by, int width) {
	for (int x = 0; x < width; x++) luma[x] = clamped(luma[x] + by[x]);
}

} // namespace

void saccade_remix(unsigned char *above, unsigned char *below, unsigned char *__restrict cb, unsigned char *__restrict cr, int width, const short *__restrict w) {
	std::vector<short> lifts(width + 1);
	short *__restrict by = lifts.data();
	for (int x = 0; x < (width + 1) / 2; x++) {
		short b = cb[x] - 128, r = cr[x] - 128;
		by[2 * x] = by[2 * x + 1] = mixed(b, r, w[0], w[1]);
		cb[x] = clamped(128 + mixed(b, r, w[2], w[3]));
		cr[x] = clamped(128 + mixed(b, r, w[4], w[5]));
	}
	lift(above, by, width);
	if (below) lift(below, by, width);
}
