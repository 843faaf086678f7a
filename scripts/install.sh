#!/bin/sh
# install.sh install|uninstall, with PREFIX, SYSCONFDIR and DESTDIR from the environment.
# It builds as the user, and copies with sudo only where it must.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/runtime.sh
. "$root/scripts/runtime.sh"
# shellcheck source=scripts/stage.sh
. "$root/scripts/stage.sh"

prefix=${PREFIX:-/usr/local} destdir=${DESTDIR:-}
case $prefix in
\~/*) prefix=$HOME/${prefix#??} ;; # which only some shells expand after PREFIX=
esac
prefix=${prefix%/}
sysconfdir=${SYSCONFDIR:-$prefix/etc}
[ "$prefix" != /usr ] || sysconfdir=${SYSCONFDIR:-/etc}
for path in "$prefix" "$sysconfdir"; do
	case $path in
	[!/]* | *[!A-Za-z0-9/._+-]*) fail "PREFIX and SYSCONFDIR must be absolute, with only letters, digits and /._+-, unlike $path" ;;
	esac
done
# Each installed file, with its checksum.
manifest=$destdir$prefix/lib/saccade/installed

sudo=
for path in "$destdir$prefix/bin" "$destdir$prefix/lib/saccade" "$destdir$sysconfdir/saccade"; do
	while [ ! -e "$path" ]; do path=$(dirname "$path"); done
	[ -w "$path" ] || sudo=sudo
done
[ -z "$sudo" ] || have sudo || fail "cannot write under $destdir$prefix, and there is no sudo here: try PREFIX=\$HOME/.local"

is_setting() { [ "${1%/*}" = "$sysconfdir/saccade" ]; }

checksum() { $sudo cat "$1" | cksum | cut -d' ' -f1; }

# remove_files takes the last installation away, but for settings that have been changed.
remove_files() {
	while read -r sum file; do
		[ -f "$destdir$file" ] || continue
		if is_setting "$file" && [ "$(checksum "$destdir$file")" != "$sum" ]; then
			say "keeping your $destdir$file"
		else
			$sudo rm "$destdir$file"
		fi
	done <"$manifest"
	$sudo rm "$manifest"
	for dir in "$prefix/lib" "$prefix/share/doc" "$sysconfdir"; do
		[ ! -d "$destdir$dir/saccade" ] || $sudo find "$destdir$dir/saccade" -depth -type d -empty -delete
	done
}

# Whether this computer's systemd has the unit of this installation.
is_our_service() {
	[ -z "$destdir" ] && [ -d /run/systemd/system ] &&
		[ "$(systemctl show -P FragmentPath saccade.service)" = "$prefix/lib/systemd/system/saccade.service" ]
}

if [ "$1" = uninstall ]; then
	[ -f "$manifest" ] || fail "nothing is installed under $destdir$prefix: give the PREFIX that make install had"
	# First, while the program is still there to release the head.
	! is_our_service || $sudo systemctl disable --now saccade.service
	remove_files
	exit
fi

choose_runtime "$(uname -s)" "$(uname -m)"
version=$(describe)
make_scratch
stage go "$scratch/stage"
(cd "$scratch/stage" && find . -type f) | while read -r file; do
	echo "$(checksum "$scratch/stage/$file") ${file#.}"
done >"$scratch/installed"

[ ! -f "$manifest" ] || remove_files
umask 022
$sudo mkdir -p "${manifest%/*}"
$sudo install -m 644 "$scratch/installed" "$manifest"
while read -r _ file; do
	if is_setting "$file" && [ -e "$destdir$file" ]; then continue; fi
	$sudo mkdir -p "$destdir${file%/*}"
	$sudo cp "$scratch/stage$file" "$destdir$file"
done <"$manifest"
say "installed controller $version in $destdir$prefix/bin"
