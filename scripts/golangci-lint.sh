#!/bin/sh
# Runs the pinned golangci-lint with the given arguments, building it on first use.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

linter=$(go_tool golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint v2.16.0)
exec "$linter" "$@"
