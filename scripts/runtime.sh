# Fetches ONNX Runtime. Sourced after common.sh.
# shellcheck shell=sh disable=SC2154

runtime_version=1.31.1

# choose_runtime SYSTEM MACHINE, as uname names them, sets $runtime to the library's
# place in the cache. This computer's is where the program looks for it.
choose_runtime() {
	case $1/$2 in
	Linux/x86_64)
		runtime_member=linux/x64/libonnxruntime.so.1
		runtime_sum=f19a4da48c4c65e0cdccff82354482f657fa91a3455b66174195b94ca55b0e6f
		;;
	Linux/aarch64)
		runtime_member=linux/arm64/libonnxruntime.so.1
		runtime_sum=152fb7d2f4f06acc5a38627fbca3e56ba2a9b984cb060d2ac500ac272afbb9ba
		;;
	Darwin/arm64)
		runtime_member=darwin/arm64/libonnxruntime.$runtime_version.dylib
		runtime_sum=9a362365243b56da98a2ad65128a32d6f8066d1f39ce697e0fce997adf0586dc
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
