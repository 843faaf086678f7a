#!/bin/sh
# check-dist.sh TARGET... tries the packages in dist/. One for this computer's architecture is
# installed with apt in a new system of its release. Any other is unpacked, and run under QEMU.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/runtime.sh
. "$root/scripts/runtime.sh"
# shellcheck source=scripts/target.sh
. "$root/scripts/target.sh"

install_in_chroot() {
	need mmdebstrap mmdebstrap
	find_package
	mkdir "$scratch/check"
	cp "$package" "$scratch/check/saccade.deb"
	cp -R "$root/scripts/check-package.sh" "$root/scripts/main-job.sh" "$root/cmd/controller/testdata" "$scratch/check"
	chmod -R a+rX "$scratch"
	source=$(debian_source)
	# shellcheck disable=SC2016 # mmdebstrap gives each hook the new system as $1
	mmdebstrap --quiet --variant=apt --format=null --dpkgopt=force-unsafe-io --customize-hook="copy-in '$scratch/check' /opt" \
		--customize-hook='chroot "$1" /opt/check/check-package.sh >&2' "$release" /dev/null "$source"
}

for target; do (
	choose_target "$target"
	make_scratch
	say "trying the package for $target"
	if [ "$arch" = "$(dpkg --print-architecture)" ]; then
		install_in_chroot
	else
		emulate_package
		"$root/scripts/main-job.sh" "$root/cmd/controller/testdata" "$scratch/qemu" "$scratch/package/usr/bin/controller"
	fi
	say "the package for $target works"
); done
