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
	native "$@" --json >here.jsonl
	emulated "$@" --json >there.jsonl
	jq -nr --arg run "$*" --slurpfile here here.jsonl --slurpfile there there.jsonl '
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
	emulated replay "$@" >replayed
	echo "${1##*/}: $(tail -n 1 replayed)"
}

replays_a_new_recording() {
	native --sim --config "$root/internal/record/replay/testdata/rig.toml" --trials 1 --seed 2 --motion wander --follow 1s --record new >/dev/null
	replays new
}

# start COMMAND... runs it in the background, in a folder of its own: emulation is slow.
start() {
	(cd "$(mktemp -d "$scratch/XXXXXX")" && "$@") &
	started="$started $!"
}

need jq jq
for target; do (
	choose_target "$target"
	make_scratch
	prepare_target
	emulate_package
	say "running $target on an emulated Cortex-A72"

	started='' failed=''
	start same_answers --synthetic --trials 100 --absent 0.1
	start same_answers --synthetic --trials 3 --models reference
	start same_answers --synthetic --trials 3 --models digits
	start replays "$root/internal/record/replay/testdata/rig" --models digits
	start replays_a_new_recording
	# The test that is skipped starts a second arm64 process, which an emulated one cannot do unaided.
	start target_go test -C "$root" -count=1 -vet=off -exec "$scratch/qemu" -skip TestTwoProcesses ./actuator/... ./internal/rig/heads
	for job in $started; do wait "$job" || failed=yes; done
	[ -z "$failed" ] || fail "$target fails on an emulated Cortex-A72, as above"
	say "$target agrees with this computer"
); done
