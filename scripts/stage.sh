# Lays out the files that make install and the packages share. Sourced after common.sh and runtime.sh.
# shellcheck shell=sh disable=SC2154

# describe prints $VERSION, or the commit's tag, or else the last tag with the commit's time and hash.
describe() (
	[ -z "${VERSION:-}" ] || { echo "$VERSION" && exit; }
	cd "$root" || exit
	[ -e .git ] || { echo 0.0.0+unknown && exit; }
	tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*' 2>/dev/null) || tag=v0.0.0
	git describe --tags --exact-match --match "$tag" >/dev/null 2>&1 ||
		tag=$tag+git$(TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M%S --format=%cd.%h)
	git diff --quiet HEAD || tag=$tag+dirty
	echo "${tag#v}" | tr - '~' # which puts 1.0-rc1 before 1.0 for dpkg
)

# put MODE FILE PLACE copies a file, making its folder.
put() { mkdir -p "${3%/*}" && install -m "$1" "$2" "$3"; }

# put_template MODE NAME PLACE does that for a file of packaging/, with $prefix and $sysconfdir filled in.
put_template() {
	put "$1" "$root/scripts/packaging/$2" "$3"
	sed -e "s|@PREFIX@|$prefix|g" -e "s|@SYSCONFDIR@|$sysconfdir|g" "$root/scripts/packaging/$2" >"$3"
}

# stage_licences GO FOLDER gathers the licences of all that is in the program.
stage_licences() {
	put 644 "$(go -C "$root" env GOROOT)/LICENSE" "$2/go/LICENSE" 2>/dev/null ||
		put 644 "$(go -C "$root" list -m -f '{{.Dir}}' golang.org/x/sys)/LICENSE" "$2/go/LICENSE" # the same text
	put 644 "$root/internal/train/scene/photos/CREDITS.md" "$2/photographs.md"
	sed 's/^Copyright.*/Copyright (c) Microsoft Corporation/' "$root/LICENSE" >"$2/onnxruntime.txt" # both are MIT
	modules=$("$1" list -C "$root" -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/controller)
	echo "$modules" | sort -u | while read -r module dir; do
		files=$(cd "$dir" && find . -type f ! -name '*.go' ! -name '*.sh' ! -path '*/testdata/*' \( -iname '*licen[cs]e*' -o -name 'COPYING*' \
			-o -name 'NOTICE*' -o -name PATENTS -o -name edl-v10 -o -name ftl.txt -o -path '*/gofont/ttfs/README' \))
		[ -n "$files" ] || fail "found no licence in the module $module"
		echo "$files" | while read -r file; do put 644 "$dir/$file" "$2/$module/$file"; done
	done
}

# stage GO FOLDER builds with the command GO, and fills FOLDER as if it were /. It
# needs $prefix, $sysconfdir, $version and $runtime.
stage() (
	umask 022
	top=$2$prefix doc=$2$prefix/share/doc/saccade
	mkdir -p "$top/bin" "$doc"
	"$1" build -C "$root" -ldflags "-s -w -X main.version=$version" -o "$top/bin/controller" ./cmd/controller
	put 644 "$runtime" "$top/lib/saccade/${runtime##*/}"
	put 644 "$root/internal/rig/config/saccade.toml" "$2$sysconfdir/saccade/saccade.toml"

	zsh=site-functions
	[ "$prefix" != /usr ] || zsh='vendor-completions'
	put_template 644 controller.bash "$top/share/bash-completion/completions/controller"
	put_template 644 controller.zsh "$top/share/zsh/$zsh/_controller"
	put_template 644 controller.fish "$top/share/fish/vendor_completions.d/controller.fish"

	if [ "$(uname -s)" = Linux ]; then
		put_template 644 saccade.service "$top/lib/systemd/system/saccade.service"
		put_template 644 sysusers.conf "$top/lib/sysusers.d/saccade.conf"
		put_template 755 service "$top/lib/saccade/service"
		put_template 600 service.conf "$2$sysconfdir/saccade/service.conf" # it may get passwords
	fi

	(cd "$root" && find README.md docs -type f) | while read -r file; do put 644 "$root/$file" "$doc/$file"; done
	cat "$root/scripts/packaging/NOTICE" "$root/LICENSE" >"$doc/copyright"
	stage_licences "$1" "$doc/licences"
)
