// The OpenCV calls that gocv lacks, or makes too noisily or with too many copies. Each
// returns false in place of an exception. Pointers to pictures are those that gocv's Mat holds.

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void saccade_configure(void);
void saccade_hush(bool on); // drops what this thread prints
bool saccade_decode(const void *data, int size, bool grey, void *mat);

// from and to are count points, of which to holds a first guess. found is count bytes.
bool saccade_flow(void *before, void *after, int count, void *from, void *to, void *found);

// A picture is one plane of grey, BGR or RGBA, or luma with two planes of chroma.
typedef struct {
	void *pixels;
	int width, height, stride, channels;
} saccade_plane;

typedef struct {
	int longest, quality;
	bool mirror_x, mirror_y, transpose;
} saccade_jpeg_opts;

// On success *file is the caller's to free.
bool saccade_encode_jpeg(saccade_plane first, saccade_plane cb, saccade_plane cr, saccade_jpeg_opts opts, void **file, int *size);

#ifdef __cplusplus
}
#endif
