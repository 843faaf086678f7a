#!/bin/sh
# check-dist.sh runs this in a new system, from a folder with the package and what it checks it with.
set -eu

fail() {
	echo "saccade: $*" >&2
	exit 1
}

cd "$(dirname "$0")"
export DEBIAN_FRONTEND=noninteractive
apt-get install -y -qq --no-install-recommends ./saccade.deb >log 2>&1 || fail "apt cannot install the package: $(tail log)"
[ -z "$(find /etc/systemd -name saccade.service)" ] || fail "the package has enabled its service"
for group in video i2c gpio; do
	id -Gn saccade | grep -qw $group || fail "the service's user is not in the group $group"
done
runuser -u saccade -- ./main-job.sh "$PWD/testdata" controller
runuser -u saccade -- controller doctor --config /etc/saccade/saccade.toml >log || fail "$(cat log)"
complaints=$(systemd-analyze verify saccade.service 2>&1) || fail "$complaints"
[ -z "$complaints" ] || fail "$complaints"

echo '# mine' >>/etc/saccade/saccade.toml
dpkg -i saccade.deb >log
dpkg --remove saccade >log
grep -q '# mine' /etc/saccade/saccade.toml || fail "an upgrade or a removal has lost the settings"
dpkg --purge saccade >log
left=$(find /etc /usr /var/lib -iname '*saccade*')
[ -z "$left" ] || fail "a purge leaves $left"
