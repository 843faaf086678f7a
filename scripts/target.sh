# Builds for a target, which is a Debian release and an architecture such as
# bookworm-arm64. Sourced after common.sh and runtime.sh.
# shellcheck shell=sh disable=SC2154,SC2034

# choose_target TARGET sets $release, $debian (its number), $arch, $triplet, $sysroot and $runtime.
choose_target() {
	release=${1%-*} arch=${1##*-}
	case $release in
	bookworm) debian=12 ;;
	trixie) debian=13 ;;
	*) fail "unknown target $1: it must start with bookworm- or trixie-" ;;
	esac
	case $arch in
	amd64) machine=x86_64 ;;
	arm64) machine=aarch64 ;;
	*) fail "unknown target $1: it must end with -amd64 or -arm64" ;;
	esac
	have dpkg || fail "packages are built on Debian, and there is no dpkg here"
	triplet=$machine-linux-gnu
	sysroot=$cache/targets/$release-$arch/sysroot
	choose_runtime Linux "$machine"
}

# debian_source prints the release's line for apt, with this computer's own mirror.
debian_source() {
	# shellcheck disable=SC2016 # apt expands it
	mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
	[ -n "$mirror" ] || fail "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR to one"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main"
}

# A sysroot has the target's OpenCV and libheif, without the gigabytes that they depend on. Under
# debian/ it has each library's package as dpkg-shlibdeps expects to find it.
make_sysroot() (
	say "unpacking OpenCV for $release-$arch in $sysroot"
	make_scratch
	cd "$scratch" || exit
	mkdir -p lists/partial sysroot/debian
	debian_source >sources.list
	set -- -qq -o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::State="$scratch" -o Dir::State::status=/dev/null -o Dir::Cache="$scratch" \
		-o APT::Architecture="$arch" -o APT::Architectures="$arch" -o APT::Sandbox::User="$(id -un)"
	{
		apt-get "$@" --error-on=any update &&
			apt-get "$@" download libc6 libgcc-s1 libstdc++6 libheif1 libheif-dev \
				'?source-package(^opencv$) ?name(^lib) !?name(java) !?name(jni)'
	} >&2 || fail "apt-get could not fetch OpenCV for $release-$arch: check the network, and that debian-archive-keyring is up to date"
	for deb in *.deb; do dpkg-deb --raw-extract "$deb" "sysroot/debian/${deb%%_*}"; done
	cp -al sysroot/debian/libopencv*/usr sysroot/debian/libheif*/usr sysroot/
	sed -i '/^Requires.private:/d' "sysroot/usr/lib/$triplet/pkgconfig/libheif.pc" # its codecs, which it loads itself
	echo 'Source: saccade' >sysroot/debian/control
	mkdir -p "${sysroot%/*}"
	rm -rf "$sysroot"
	mv sysroot "$sysroot"
)

# prepare_target installs what building for the chosen target needs.
prepare_target() {
	# The C library comes with this computer's compiler, and a newer one cannot be run on an older.
	# shellcheck disable=SC1091
	here=$(. /etc/os-release && echo "${VERSION_ID:-99}")
	[ "${here%%.*}" -le "$debian" ] ||
		fail "a program built on this system would not run on $release: build on Debian 12, or name newer releases in TARGETS"
	need "$triplet-g++" "g++-$(echo "$triplet" | tr _ -)"
	have_runtime || { need npm npm && install_runtime; }
	[ -d "$sysroot/debian/libheif-dev" ] || make_sysroot
}

# target_go ARGUMENT... runs go for the chosen target. Go's build cache does not see
# pkg-config's answers, so the sysroot is in the C++ flags too.
target_go() {
	GOOS=linux GOARCH=$arch GOAMD64=v1 GOARM64=v8.0 GOFLAGS="-trimpath $(go env GOFLAGS)" CGO_ENABLED=1 \
		CC=$triplet-gcc CXX=$triplet-g++ CGO_CXXFLAGS="-O2 -I$sysroot/usr/include/opencv4" \
		CGO_LDFLAGS=-Wl,--allow-shlib-undefined \
		PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/$triplet/pkgconfig \
		PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 PKG_CONFIG_PATH='' go "$@"
}

# find_package sets $package to the chosen target's, in dist/.
find_package() {
	set -- "$root"/dist/saccade_*"+deb${debian}_$arch.deb"
	[ -f "$1" ] || fail "there is no package for $release-$arch: run make dist"
	package=$1
}

# pi4_cpuinfo describes this computer's cores as a Pi 4's. QEMU would show the real ones,
# and ONNX Runtime crashes as it loads if those are not Arm's.
pi4_cpuinfo() {
	for core in $(seq 0 $(($(getconf _NPROCESSORS_CONF) - 1))); do
		printf '%s\t: %s\n' processor "$core" Features 'fp asimd evtstrm crc32 cpuid' 'CPU implementer' 0x41 \
			'CPU architecture' 8 'CPU variant' 0x0 'CPU part' 0xd08 'CPU revision' 3
		echo
	done
}

# emulate_package unpacks the target's package in $scratch, and writes $scratch/qemu, which runs
# a program with just the libraries and the ffmpeg that the package depends on. An arm64 one gets a Pi 4's processor.
emulate_package() {
	need mmdebstrap mmdebstrap
	need "qemu-$machine-static" qemu-user-static
	find_package
	needs=$(dpkg-deb --field "$package" Depends | tr , '\n' | awk '/^ *(lib|ffmpeg)/ { print $1 }' | paste -sd,)
	system=${sysroot%/*}/system-$(echo "$needs" | cksum | cut -d' ' -f1)
	if [ ! -d "$system" ]; then
		say "unpacking what the package depends on in $system"
		source=$(debian_source)
		mmdebstrap --quiet --mode=chrootless --variant=extract --architectures="$arch" --include="$needs" "$release" "$scratch/system" "$source"
		# Nothing runs the packages' scripts, which would make this link and those to BLAS.
		[ -e "$scratch/system/lib" ] || ln -s usr/lib "$scratch/system/lib"
		mv "$scratch/system" "$system"
	fi
	dpkg-deb --extract "$package" "$scratch/package"
	libraries=/usr/lib/$triplet cpu=max
	if [ "$arch" = arm64 ]; then
		cpu=cortex-a72
		mkdir -p "$system/proc"
		pi4_cpuinfo >"$system/proc/cpuinfo"
	fi
	cat >"$scratch/qemu" <<-EOF
		#!/bin/sh
		exec "$(command -v "qemu-$machine-static")" -cpu $cpu -L "$system" -E "LD_LIBRARY_PATH=$libraries/blas:$libraries/lapack" \\
			-E "PATH=$scratch/bin:\$PATH" "\$@"
	EOF
	mkdir "$scratch/bin"
	printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$scratch/qemu" "$system/usr/bin/ffmpeg" >"$scratch/bin/ffmpeg"
	chmod +x "$scratch/qemu" "$scratch/bin/ffmpeg"
}
