#!/bin/sh
# Installs whatever the build needs and the machine lacks. Silent when nothing is.
# With the argument "tests" it adds the browser and the broker that the tests start.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

wanted_for=${1:-build}
runtime_version=1.24.3
runtime_dir=$cache/onnxruntime-$runtime_version

check_go() {
	wanted=$(sed -n 's/^go //p' "$root/go.mod")
	remedy="install Go $wanted or newer from https://go.dev/dl/ and put it first on PATH"
	have go || fail "Go is not installed: $remedy"
	# Asked in the checkout, a Go that can switch to go.mod's toolchain does so.
	# One that cannot may stumble over go.mod, so it is asked again elsewhere.
	found=$( (cd "$root" && go version 2>/dev/null) || (cd / && GOTOOLCHAIN=local go version))
	found=$(echo "$found" | sed 's/^[^0-9]*\([0-9.]*\).*/\1/')
	oldest=$(printf '%s\n' "$wanted" "$found" | sort -s -t. -k1,1n -k2,2n -k3,3n | head -n 1)
	[ "$oldest" = "$wanted" ] || fail "Go $found is too old: $remedy"
}

choose_runtime() {
	case $(uname -s)/$(uname -m) in
	Linux/x86_64)
		runtime=linux/x64/libonnxruntime.so.1
		runtime_sum=92ba8e44d31b80a34f5e805076a044122c3be1fffe0d88ed790de7267b0b2682
		;;
	Linux/aarch64)
		runtime=linux/arm64/libonnxruntime.so.1
		runtime_sum=33032cb5b91c12edbf028d7c69fa40a31848d66c0095448758af237d5e0b07db
		;;
	Darwin/arm64)
		runtime=darwin/arm64/libonnxruntime.$runtime_version.dylib
		runtime_sum=76831409ce6eded92b4cb343cf422c458a60c1ea1d5f3cfa69692ab7fcc67f0f
		;;
	*) fail "ONNX Runtime $runtime_version has no build for $(uname -sm): use 64-bit Linux or a Mac with Apple silicon" ;;
	esac
}

have_runtime() { [ -f "$runtime_dir/${runtime##*/}" ]; }

have_opencv() { pkg-config --exists opencv4 2>/dev/null; }

lacks_browser() { [ "$wanted_for" = tests ] && ! have chromium && ! have chromium-browser && ! have google-chrome; }

lacks_broker() { [ "$wanted_for" = tests ] && ! (PATH=$PATH:/usr/sbin:/opt/homebrew/sbin && have mosquitto); }

install_with_apt() {
	set --
	have gcc && have g++ || set -- "$@" g++
	have pkg-config || set -- "$@" pkg-config
	have_opencv || set -- "$@" libopencv-dev
	have_runtime || have npm || set -- "$@" npm ca-certificates
	! lacks_browser || set -- "$@" chromium
	! lacks_broker || set -- "$@" mosquitto
	[ $# -gt 0 ] || return 0

	have apt-get || fail "there is no apt-get here: install your system's equivalent of $*, then try again"
	sudo=
	if [ "$(id -u)" -ne 0 ]; then
		have sudo || fail "there is no sudo here: as root, run apt-get install $*, then try again"
		sudo=sudo
	fi
	say "installing $* with ${sudo:+sudo }apt-get"
	$sudo apt-get update -qq >&2
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
		-o DPkg::Lock::Timeout=300 "$@" >&2
}

install_with_homebrew() {
	xcode-select -p >/dev/null 2>&1 || fail "there is no compiler: run xcode-select --install, then try again"
	set --
	have pkg-config || set -- "$@" pkgconf
	have_opencv || set -- "$@" opencv@4 # gocv needs major version 4
	have_runtime || have npm || set -- "$@" node
	! lacks_browser || [ -d "/Applications/Google Chrome.app" ] || set -- "$@" google-chrome
	! lacks_broker || set -- "$@" mosquitto
	[ $# -gt 0 ] || return 0

	have brew || fail "Homebrew is needed to install $*: get it from https://brew.sh, then try again"
	say "installing $* with Homebrew"
	brew install "$@" >&2
	# Homebrew hides versioned formulae from pkg-config, and so from plain go build.
	if ! have_opencv; then
		say "linking opencv4.pc into $(brew --prefix)/lib/pkgconfig"
		mkdir -p "$(brew --prefix)/lib/pkgconfig"
		ln -sf "$(brew --prefix opencv@4)/lib/pkgconfig/opencv4.pc" "$(brew --prefix)/lib/pkgconfig/"
	fi
}

# Microsoft's npm package holds its builds for all three platforms. Packing it
# runs none of its scripts.
install_runtime() {
	say "installing ONNX Runtime $runtime_version in $runtime_dir"
	make_scratch
	(cd "$scratch" && npm pack --loglevel=error "onnxruntime-node@$runtime_version" >/dev/null) ||
		fail "npm could not fetch onnxruntime-node@$runtime_version: check the network and try again"
	member=package/bin/napi-v6/$runtime
	tar -xzf "$scratch/onnxruntime-node-$runtime_version.tgz" -C "$scratch" "$member"
	install_checked "$scratch/$member" "$runtime_sum" "$runtime_dir"
}

check_go
choose_runtime
if [ "$(uname -s)" = Darwin ]; then
	install_with_homebrew
else
	install_with_apt
fi
have_runtime || install_runtime
