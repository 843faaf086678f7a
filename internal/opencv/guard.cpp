#include "guard.h"

#include <cstdio>
#include <iostream>
#include <string>

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

namespace {

// libjpeg, libpng and OpenCV's decoders print to C's stderr and cannot be told
// not to. So that stream is replaced by one that keeps what a thread prints
// during a guarded call and passes on everything else.
thread_local std::string *chatter;
FILE *terminal;

template <class Result, class Size> Result filter(void *, const char *text, Size size) {
	if (!chatter) return fwrite(text, 1, size, terminal);
	chatter->append(text, size);
	return size;
}

struct ToStderr : std::streambuf {
	int overflow(int c) override { return c == EOF ? 0 : fputc(c, stderr); }
};

template <class Call> bool guarded(Call call) {
	std::string printed;
	chatter = &printed;
	bool ok = false;
	try {
		ok = call();
	} catch (...) {
	}
	chatter = nullptr;
	return ok;
}

// libjpeg makes up the pixels that it cannot read, and only prints a warning.
bool pixelsWereLost() {
	for (const char *warning : {"premature end", "Premature end", "bad Huffman code", "instead of RST"}) {
		if (chatter->find(warning) != std::string::npos) return true;
	}
	return false;
}

cv::Mat toBGR(saccade_rgba picture) {
	cv::Mat bgr;
	cv::cvtColor(cv::Mat(picture.height, picture.width, CV_8UC4, picture.pixels, picture.stride), bgr, cv::COLOR_RGBA2BGR);
	return bgr;
}

} // namespace

void saccade_configure(void) {
	cv::setNumThreads(0); // a pool would compete with the search for the cores
	cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);

	terminal = stderr;
#ifdef __APPLE__
	stderr = fwopen(nullptr, filter<int, int>);
#else
	stderr = fopencookie(nullptr, "w", {nullptr, filter<ssize_t, size_t>, nullptr, nullptr});
#endif
	setvbuf(stderr, nullptr, _IONBF, 0);
	std::cerr.rdbuf(new ToStderr);
}

bool saccade_decode(const void *data, int size, void *mat) {
	return guarded([=] {
		cv::Mat &picture = *static_cast<cv::Mat *>(mat);
		picture = cv::imdecode(cv::_InputArray(static_cast<const uchar *>(data), size), cv::IMREAD_UNCHANGED);
		return !picture.empty() && !pixelsWereLost();
	});
}

bool saccade_open_video(void **capture, const char *name, int timeout_ms) {
	return guarded([=] {
		auto video = new cv::VideoCapture;
		*capture = video;
		return video->open(name, cv::CAP_FFMPEG,
			{cv::CAP_PROP_OPEN_TIMEOUT_MSEC, timeout_ms, cv::CAP_PROP_READ_TIMEOUT_MSEC, timeout_ms});
	});
}

bool saccade_open_device(void **capture, const char *path, int index) {
	return guarded([=] {
		auto video = new cv::VideoCapture;
		*capture = video;
		// The backend is named, or GStreamer may take the device.
		return path ? video->open(path, cv::CAP_V4L2) : video->open(index, cv::CAP_AVFOUNDATION);
	});
}

bool saccade_set(void *capture, int property, double value) {
	return guarded([=] { return static_cast<cv::VideoCapture *>(capture)->set(property, value); });
}

bool saccade_read(void *capture, void *mat) {
	return guarded([=] { return static_cast<cv::VideoCapture *>(capture)->read(*static_cast<cv::Mat *>(mat)); });
}

bool saccade_write_picture(const char *path, saccade_rgba picture) {
	return guarded([=] { return cv::imwrite(path, toBGR(picture)); });
}

bool saccade_create_video(void **writer, const char *path, int width, int height, double rate) {
	return guarded([=] {
		auto video = new cv::VideoWriter;
		*writer = video;
		return video->open(path, cv::CAP_FFMPEG, cv::VideoWriter::fourcc('a', 'v', 'c', '1'), rate, {width, height});
	});
}

bool saccade_write_frame(void *writer, saccade_rgba picture) {
	return guarded([=] { return static_cast<cv::VideoWriter *>(writer)->write(toBGR(picture)), true; });
}

bool saccade_finish_video(void *writer) {
	return guarded([=] { return delete static_cast<cv::VideoWriter *>(writer), true; });
}
