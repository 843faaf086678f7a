#include "count.h"

#include <atomic>

#include <opencv2/core.hpp>

namespace {

struct Counter : cv::MatAllocator {
	cv::MatAllocator *real = cv::Mat::getStdAllocator();
	mutable std::atomic<long> live{0};

	cv::UMatData *allocate(int dims, const int *sizes, int type, void *data, size_t *step, cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
		cv::UMatData *pixels = real->allocate(dims, sizes, type, data, step, access, usage);
		pixels->currAllocator = this; // so that it comes back here
		live++;
		return pixels;
	}

	bool allocate(cv::UMatData *pixels, cv::AccessFlag access, cv::UMatUsageFlags usage) const override { return real->allocate(pixels, access, usage); }

	void deallocate(cv::UMatData *pixels) const override {
		live -= pixels != nullptr;
		real->deallocate(pixels);
	}
};

} // namespace

long saccade_count_mats(void) {
	static Counter *counter = [] {
		auto c = new Counter; // never freed, as Mats may outlive any destructor
		cv::Mat::setDefaultAllocator(c);
		return c;
	}();
	return counter->live;
}
