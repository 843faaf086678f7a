#!/bin/sh
# dist.sh TARGET... builds a Debian package in dist/ for each, such as bookworm-arm64.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/runtime.sh
. "$root/scripts/runtime.sh"
# shellcheck source=scripts/target.sh
. "$root/scripts/target.sh"
# shellcheck source=scripts/stage.sh
. "$root/scripts/stage.sh"

# depends FILE... prints what the files need, by the target's own packages.
depends() (
	cd "$sysroot"
	for tree in debian/*/; do set -- "-S${tree%/}" "$@"; done
	# It warns at length that the files are not in a Debian source tree.
	DEB_HOST_ARCH=$arch dpkg-shlibdeps -O "$@" 2>"$scratch/log" || fail "$(cat "$scratch/log")"
)

prefix=/usr sysconfdir=/etc version=$(describe)
need dpkg-shlibdeps dpkg-dev
nfpm=$(go_tool nfpm github.com/goreleaser/nfpm/v2/cmd/nfpm v2.49.1)
make_scratch
cd "$scratch"
ln -s "$root/scripts/packaging" packaging
mkdir -p "$root/dist"

for target; do
	choose_target "$target"
	prepare_target
	say "building saccade $version for $target"
	rm -rf stage
	stage target_go "$scratch/stage"
	needs=$(depends "$scratch/stage/usr/bin/controller" "$scratch"/stage/usr/lib/saccade/libonnxruntime.*)
	ARCH=$arch VERSION=$version-1+deb$debian DEPENDS=${needs#*=} \
		"$nfpm" package --config packaging/nfpm.yaml --packager deb --target saccade.deb >/dev/null
	rm -f "$root"/dist/saccade_*"+deb${debian}_$arch.deb"
	mv saccade.deb "$root/dist/saccade_$version-1+deb${debian}_$arch.deb"
	find_package
	echo "$package"
done
