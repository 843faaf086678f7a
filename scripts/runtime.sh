# Fetches ONNX Runtime. Sourced after common.sh.
# shellcheck shell=sh disable=SC2154

runtime_version=1.24.3

# choose_runtime SYSTEM MACHINE, as uname names them, sets $runtime to the library's
# place in the cache. This computer's is where the program looks for it.
choose_runtime() {
	case $1/$2 in
	Linux/x86_64)
		runtime_member=linux/x64/libonnxruntime.so.1
		runtime_sum=92ba8e44d31b80a34f5e805076a044122c3be1fffe0d88ed790de7267b0b2682
		;;
	Linux/aarch64)
		runtime_member=linux/arm64/libonnxruntime.so.1
		runtime_sum=33032cb5b91c12edbf028d7c69fa40a31848d66c0095448758af237d5e0b07db
		;;
	Darwin/arm64)
		runtime_member=darwin/arm64/libonnxruntime.$runtime_version.dylib
		runtime_sum=76831409ce6eded92b4cb343cf422c458a60c1ea1d5f3cfa69692ab7fcc67f0f
		;;
	*) fail "ONNX Runtime $runtime_version has no build for $1 $2: use 64-bit Linux or a Mac with Apple silicon" ;;
	esac
	runtime_dir=$cache/onnxruntime-$runtime_version
	[ "$1 $2" = "$(uname -sm)" ] || runtime_dir=$runtime_dir/$2
	runtime=$runtime_dir/${runtime_member##*/}
}

have_runtime() { [ -f "$runtime" ]; }

# Microsoft's npm package holds its builds for all three platforms. Packing it
# runs none of its scripts.
install_runtime() (
	say "installing ONNX Runtime $runtime_version in $runtime_dir"
	make_scratch
	(cd "$scratch" && npm pack --loglevel=error "onnxruntime-node@$runtime_version" >/dev/null) ||
		fail "npm could not fetch onnxruntime-node@$runtime_version: check the network and try again"
	member=package/bin/napi-v6/$runtime_member
	tar -xzf "$scratch/onnxruntime-node-$runtime_version.tgz" -C "$scratch" "$member"
	install_checked "$scratch/$member" "$runtime_sum" "$runtime_dir"
)
