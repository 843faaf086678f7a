#!/bin/sh
# Installs whatever the build needs and the machine lacks. Silent when nothing is.
# With the argument "tests" it adds the programs that the tests start.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/runtime.sh
. "$root/scripts/runtime.sh"

wanted_for=${1:-build}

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

have_opencv() { pkg-config --exists opencv4 2>/dev/null; }

have_libheif() { pkg-config --exists libheif 2>/dev/null; }

lacks_browser() { [ "$wanted_for" = tests ] && ! have chromium && ! have chromium-browser && ! have google-chrome; }

lacks_broker() { [ "$wanted_for" = tests ] && ! (PATH=$PATH:/usr/sbin:/opt/homebrew/sbin && have mosquitto); }

install_with_apt() {
	set --
	{ have gcc && have g++; } || set -- "$@" g++
	have pkg-config || set -- "$@" pkg-config
	have_opencv || set -- "$@" libopencv-dev
	have_libheif || set -- "$@" libheif-dev
	have ffmpeg || set -- "$@" ffmpeg
	have_runtime || have npm || set -- "$@" npm ca-certificates
	! lacks_browser || set -- "$@" chromium
	! lacks_broker || set -- "$@" mosquitto
	[ "$wanted_for" != tests ] || have strace || set -- "$@" strace
	apt_install "$@"
}

install_with_homebrew() {
	xcode-select -p >/dev/null 2>&1 || fail "there is no compiler: run xcode-select --install, then try again"
	set --
	have pkg-config || set -- "$@" pkgconf
	have_opencv || set -- "$@" opencv@4 # gocv needs major version 4
	have_libheif || set -- "$@" libheif
	have ffmpeg || set -- "$@" ffmpeg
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

check_go
choose_runtime "$(uname -s)" "$(uname -m)"
if [ "$(uname -s)" = Darwin ]; then
	install_with_homebrew
else
	install_with_apt
fi
have_runtime || install_runtime
