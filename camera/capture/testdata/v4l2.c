// A USB camera for LD_PRELOAD: it answers V4L2's calls on /dev/zero. It has one mode, 48x32
// in the format USB_FORMAT, and sends the files in USB_FRAMES, named 0, 1 and so on, for ever.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { width = 48, height = 32, buffers = 4, length = 1 << 16 };
static int device = -1, frame, turn;
static void *memory[buffers];

static void *map(void *at, size_t size, int protection, int flags, int fd, off64_t offset) {
	void *(*real)(void *, size_t, int, int, int, off64_t) = dlsym(RTLD_NEXT, "mmap64");
	if (fd < 0 || fd != device) return real(at, size, protection, flags, fd, offset);
	return memory[offset / length] = real(at, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) { return map(at, size, protection, flags, fd, offset); }

void *mmap64(void *at, size_t size, int protection, int flags, int fd, off64_t offset) { return map(at, size, protection, flags, fd, offset); }

static FILE *openFrame(void) {
	char path[4096];
	snprintf(path, sizeof path, "%s/%d", getenv("USB_FRAMES"), frame++);
	FILE *file = fopen(path, "rb");
	return file ? file : (frame = 0, openFrame());
}

int ioctl(int fd, unsigned long request, ...) {
	va_list rest;
	va_start(rest, request);
	void *arg = va_arg(rest, void *);
	va_end(rest);
	if (_IOC_TYPE(request) != 'V') return ((int (*)(int, unsigned long, void *))dlsym(RTLD_NEXT, "ioctl"))(fd, request, arg);

	struct v4l2_buffer *buffer = arg;
	struct v4l2_pix_format *format = &((struct v4l2_format *)arg)->fmt.pix;
	switch ((unsigned)request) {
	case VIDIOC_QUERYCAP:
		device = fd;
		((struct v4l2_capability *)arg)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
		return 0;
	case VIDIOC_G_FMT:
	case VIDIOC_S_FMT:
		*format = (struct v4l2_pix_format){.width = width, .height = height, .bytesperline = 2 * width, .sizeimage = length};
		memcpy(&format->pixelformat, getenv("USB_FORMAT"), 4);
		return 0;
	case VIDIOC_G_PARM:
	case VIDIOC_S_PARM:
		((struct v4l2_streamparm *)arg)->parm.capture.timeperframe = (struct v4l2_fract){1, 30};
		return 0;
	case VIDIOC_QUERYBUF:
		buffer->length = length;
		buffer->m.offset = buffer->index * length;
		return 0;
	case VIDIOC_DQBUF:
		usleep(5000);
		FILE *file = openFrame();
		buffer->index = turn++ % buffers;
		buffer->length = length;
		buffer->flags = V4L2_BUF_FLAG_MAPPED;
		buffer->bytesused = fread(memory[buffer->index], 1, length, file);
		return fclose(file);
	case VIDIOC_REQBUFS:
	case VIDIOC_QBUF:
	case VIDIOC_STREAMON:
	case VIDIOC_STREAMOFF:
		return 0;
	}
	errno = EINVAL;
	return -1;
}
