#!/bin/sh
# Runs the pinned golangci-lint with the given arguments, building it on first use.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

version=v2.12.2
# The linter can read only Go as new as the Go that built it.
toolchain=$(cd "$root" && go env GOVERSION)
toolchain=${toolchain%%[ -]*}
dir=$cache/golangci-lint-$version-$toolchain

if [ ! -x "$dir/golangci-lint" ]; then
	say "installing golangci-lint $version in $dir"
	(
		make_scratch
		GOBIN=$scratch GOTOOLCHAIN=$toolchain go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$version"
		mkdir -p "$dir"
		mv -f "$scratch/golangci-lint" "$dir/"
	)
fi
exec "$dir/golangci-lint" "$@"
