#include "guard.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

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

cv::Mat resized(saccade_plane plane, cv::Size size) {
	cv::Mat whole(plane.height, plane.width, CV_8UC(plane.channels), plane.pixels, plane.stride), fitted;
	if (whole.size() == size) return whole;
	cv::resize(whole, fitted, size, 0, 0, whole.cols >= 2 * size.width ? cv::INTER_AREA : cv::INTER_LINEAR);
	return fitted;
}

// flipped leaves the pixels that it is given alone, as they may be a frame's.
cv::Mat flipped(const cv::Mat &picture, int axis) {
	cv::Mat result;
	cv::flip(picture, result, axis);
	return result;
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

void saccade_hush(bool on) {
	delete chatter;
	chatter = on ? new std::string : nullptr;
}

bool saccade_decode(const void *data, int size, bool grey, void *mat) {
	return guarded([=] {
		cv::Mat &picture = *static_cast<cv::Mat *>(mat);
		int flags = grey ? cv::IMREAD_GRAYSCALE | cv::IMREAD_IGNORE_ORIENTATION : cv::IMREAD_UNCHANGED;
		picture = cv::imdecode(cv::_InputArray(static_cast<const uchar *>(data), size), flags);
		return !picture.empty() && !pixelsWereLost();
	});
}

bool saccade_flow(void *before, void *after, int count, void *from, void *to, void *found) {
	return guarded([=] {
		const int window = 15, levels = 3;
		cv::Mat moved(count, 1, CV_32FC2, to), status(count, 1, CV_8U, found), residuals;
		cv::calcOpticalFlowPyrLK(*static_cast<cv::Mat *>(before), *static_cast<cv::Mat *>(after), cv::Mat(count, 1, CV_32FC2, from), moved, status, residuals,
			{window, window}, levels, {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 20, 0.02}, cv::OPTFLOW_USE_INITIAL_FLOW);
		return true;
	});
}

bool saccade_encode_jpeg(saccade_plane first, saccade_plane cb, saccade_plane cr, saccade_jpeg_opts opts, void **file, int *size) {
	return guarded([=] {
		double zoom = std::min(1.0, double(opts.longest) / std::max(first.width, first.height));
		cv::Size fit(std::max(1, cvRound(first.width * zoom)), std::max(1, cvRound(first.height * zoom)));
		cv::Mat picture = resized(first, fit);
		if (cb.pixels) {
			cv::Mat merged;
			cv::merge(std::vector<cv::Mat>{picture, resized(cr, fit), resized(cb, fit)}, merged);
			cv::cvtColor(merged, picture, cv::COLOR_YCrCb2BGR);
		} else if (first.channels == 4) {
			cv::Mat bgr;
			cv::cvtColor(picture, bgr, cv::COLOR_RGBA2BGR);
			picture = bgr;
		}
		if (opts.mirror_x) picture = flipped(picture, 1);
		if (opts.mirror_y) picture = flipped(picture, 0);
		if (opts.transpose) picture = cv::Mat(picture.t());
		std::vector<uchar> bytes;
		if (!cv::imencode(".jpg", picture, bytes, {cv::IMWRITE_JPEG_QUALITY, opts.quality}) || !(*file = malloc(bytes.size()))) return false;
		memcpy(*file, bytes.data(), *size = bytes.size());
		return true;
	});
}
