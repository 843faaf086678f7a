// The OpenCV calls that outside data can make throw or print. Each returns false
// instead. Pointers are those that gocv's Mat and VideoCapture hold.

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void saccade_configure(void);
bool saccade_decode(const void *data, int size, bool grey, void *mat);
bool saccade_open_video(void **capture, const char *name, int timeout_ms);
bool saccade_open_device(void **capture, const char *path, int index);
bool saccade_set(void *capture, int property, double value);
bool saccade_read(void *capture, void *mat);
bool saccade_to_grey(void *bgr, void *grey);

// from and to are count points, of which to holds a first guess. found is count bytes.
bool saccade_flow(void *before, void *after, int count, void *from, void *to, void *found);

typedef struct {
	void *pixels;
	int width, height, stride;
} saccade_rgba;

bool saccade_write_picture(const char *path, saccade_rgba picture);
bool saccade_create_video(void **writer, const char *path, int width, int height, double rate);
bool saccade_write_frame(void *writer, saccade_rgba picture);
bool saccade_finish_video(void *writer);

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
