# Shared by the scripts in this folder, which source it.
# shellcheck shell=sh

set -eu

root=$(cd "$(dirname "$0")/.." && pwd)

# The saccade folder under Go's os.UserCacheDir.
if [ "$(uname -s)" = Darwin ]; then
	cache=$HOME/Library/Caches/saccade
else
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/saccade
fi

say() { echo "saccade: $*" >&2; }

fail() {
	say "$@"
	exit 1
}

have() { command -v "$1" >/dev/null; }

# make_scratch sets $scratch to a folder that lasts until the script ends. It is
# inside the cache so that moving a finished file into place is atomic.
make_scratch() {
	mkdir -p "$cache"
	scratch=$(mktemp -d "$cache/.partial.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	trap 'exit 1' HUP INT TERM
}

# install_checked FILE SHA256 FOLDER moves FILE into FOLDER if its checksum is right.
install_checked() {
	if [ "$(uname -s)" = Darwin ]; then
		actual=$(shasum -a 256 <"$1")
	else
		actual=$(sha256sum <"$1")
	fi
	[ "${actual%% *}" = "$2" ] ||
		fail "the downloaded ${1##*/} has SHA-256 ${actual%% *}, not $2; check your package mirror and try again"
	mkdir -p "$3"
	mv -f "$1" "$3/"
}

# apt_install PACKAGE... installs Debian packages, with sudo unless run by root.
apt_install() {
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

# need PROGRAM PACKAGE installs the package if the program is missing.
need() { have "$1" || apt_install "$2"; }

# go_tool NAME PACKAGE VERSION prints the path of a Go program, building it on first use.
go_tool() (
	# A linter can read only Go as new as the Go that built it.
	toolchain=$(cd "$root" && go env GOVERSION)
	toolchain=${toolchain%%[ -]*}
	dir=$cache/$1-$3-$toolchain
	if [ ! -x "$dir/$1" ]; then
		say "installing $1 $3 in $dir"
		make_scratch
		GOBIN=$scratch GOTOOLCHAIN=$toolchain go install "$2@$3" || fail "go could not build $2@$3"
		mkdir -p "$dir"
		mv -f "$scratch/$1" "$dir/"
	fi
	echo "$dir/$1"
)
