#!/bin/sh
# check-arm64.sh TARGET... runs each arm64 package in dist/ on an emulated Pi 4, and compares
# it with bin/controller. Then it runs the drivers' tests there.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/runtime.sh
. "$root/scripts/runtime.sh"
# shellcheck source=scripts/target.sh
. "$root/scripts/target.sh"

native() { "$root/bin/controller" "$@"; }

emulated() { "$scratch/qemu" "$scratch/package/usr/bin/controller" "$@"; }

# same_answers ARGUMENT... demands the same labels, saccades and stops. A number may be
# off by one in the last place that is printed, since processors round differently.
same_answers() {
	native "$@" --json >"$scratch/native"
	emulated "$@" --json >"$scratch/emulated"
	jq -nr --arg run "$*" --slurpfile here "$scratch/native" --slurpfile there "$scratch/emulated" '
		def answers: map(select(.event == "answer") | del(.micros));
		def slack: {x: 0.11, y: 0.11, size: 0.11, confidence: 0.00011};
		def agree: . as [$a, $b] | $a and $b and all(($a + $b | keys)[];
			$a[.] == $b[.] or slack[.] and $a[.] and $b[.] and ($a[.] - $b[.] | fabs) < slack[.]);
		[($here, $there) | answers] | transpose
		| if length == 0 then error("\($run): no answers")
		elif all(agree) then "\($run): \(length) answers agree, \(map(select(.[0] == .[1])) | length) of them exactly"
		else error("\($run): native and emulated differ: \(map(select(agree | not))[0])") end'
}

# replays RECORDING ARGUMENT... prints the replay's verdict, and fails as it does.
replays() {
	emulated replay "$@" >"$scratch/replayed"
	echo "${1##*/}: $(tail -n 1 "$scratch/replayed")"
}

need jq jq
for target; do (
	choose_target "$target"
	make_scratch
	prepare_target
	emulate_package
	say "running $target on an emulated Cortex-A72"

	same_answers --synthetic --trials 200 --absent 0.1
	same_answers --synthetic --trials 10 --models reference
	same_answers --synthetic --trials 10 --models digits

	replays "$root/internal/replay/testdata/rig" --models digits
	native --sim --config "$root/internal/replay/testdata/rig.toml" --trials 2 --motion wander --follow 2s --record "$scratch/fresh" >/dev/null
	replays "$scratch/fresh"

	# One test starts a second arm64 process, which an emulated one cannot do unaided.
	target_go test -C "$root" -count=1 -vet=off -exec "$scratch/qemu" -skip TestTwoProcesses ./actuator/... ./internal/heads
); done
