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
