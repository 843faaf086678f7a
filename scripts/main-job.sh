#!/bin/sh
# main-job.sh TESTDATA COMMAND... checks that an installed controller finds digits: in
# displays, in pictures and in videos. TESTDATA is cmd/controller's. It runs in an
# empty folder with an empty environment, and in a chroot too, so it sources nothing.
set -eu

data=$1
shift
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cd "$home"
set -- env -i PATH=/usr/bin:/bin HOME="$home" "$@"

# expect PATTERN COMMAND... prints the last line of a command that must succeed and match.
expect() {
	pattern=$1
	shift
	"$@" >output
	tail -n 1 output | grep -E "$pattern" || { echo "saccade: $* ends with $(tail -n 1 output), not $pattern" >&2 && exit 1; }
}

expect '^controller [0-9]' "$@" version
expect '"accuracy":(1|0\.9[0-9]*),' "$@" --synthetic --trials 50 --json
for picture in pictures/seven/plain.png inputs/seven.heic inputs/seven.avif; do
	expect '"found":true,"label":"7"' "$@" search --json "$data/$picture"
done
expect '"frame":19,.*"label":"3"' "$@" search --json --out marked "$data/inputs/up.h264"
"$@" --camera "$data/card.mp4" --expect "$data/card.toml" >/dev/null
echo "card.mp4 gives the expected answers"
