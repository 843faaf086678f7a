#!/bin/sh
# Installs the last commit from a fresh clone, and uses it without the clone: the
# program, and the library from another module. Then it uninstalls.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

make_scratch
cd "$scratch"
prefix=$scratch/prefix
git clone -q "file://$root" clone
make -s -C clone install PREFIX="$prefix"

say "building another module on the library"
mkdir importer
sed -e 's/^package .*/package main/' -e 's/^func Example(/func main(/' -e 's|"[^"]*/display.png"|os.Args[1]|' \
	clone/controller/example_test.go >importer/main.go
(
	cd importer
	go mod init example.org/importer
	go mod edit -replace example.org/saccade=../clone
	go mod tidy
	go build -o "$prefix/bin/importer" # from where it finds the installed runtime
) 2>log || fail "$(cat log)"

mv clone away
"$root/scripts/main-job.sh" "$root/cmd/controller/testdata" "$prefix/bin/controller"
answer=$(env -i HOME="$scratch/nowhere" "$prefix/bin/importer" "$root/retina/testdata/display.png")
grep -q "// Output: $answer\$" importer/main.go || fail "the importing module answers $answer"
echo "the importing module answers: $answer"
rm "$prefix/bin/importer"
if have systemd-analyze; then
	complaints=$(systemd-analyze verify "$prefix/lib/systemd/system/saccade.service" 2>&1 | grep saccade) && fail "$complaints"
fi
mv away clone

say "installing again over changed settings, and uninstalling"
settings=$prefix/etc/saccade/saccade.toml
echo '# mine' >>"$settings"
make -s -C clone install PREFIX="$prefix"
make -s -C clone uninstall PREFIX="$prefix"
left=$(find "$prefix" ! -type d)
[ "$left" = "$settings" ] || fail "make uninstall should leave only $settings, and left: $left"
grep -q '# mine' "$settings" || fail "make install overwrote the settings"
say "make install works"
