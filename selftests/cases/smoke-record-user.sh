# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "record --user" runs the command without root. Its markers arrive, and nobody else gains access.
# kernels: 5.10 newest arm64
. "$(dirname "$0")/../fixtures/nvtx.sh"

modes() {
	find "$KFT" -printf '%p %m %u %g\n' | sort
	stat -c '%a %u %g' "$KFT/.."
	cat /proc/mounts
}

cp /etc/passwd /etc/group .
trap 'cp passwd group /etc' EXIT
echo 'ada:x:1000:100::/home/ada:/bin/sh' >>/etc/passwd
printf '%s\n' video:x:44:bob,ada audio:x:29:bob >>/etc/group
chmod 777 .
mkfifo -m 666 started checked
load_kftrace
load_fixture fixture
modes >before

# A shared mount is what would carry the command's mounts out of its namespace.
mount --make-rshared /sys
cat >script <<'END'
id -G
echo "$HOME $USER $LOGNAME $SHELL"
grep -E '^(Uid|Gid|CapPrm|CapAmb)' /proc/$$/status | xargs
ls /proc/self/fd | xargs
find /sys/kernel/debug -mindepth 1 | xargs
echo echoed >"$KFT/marker"
kftrace mark --begin job
echo $$ >started
read -r <checked
exit 3
END
kftrace record -l fx_a --user ada -- bash script >said &
read -rt 100 pid <>started
modes >during
for user in 1000 65534; do
	assert_fails setpriv --reuid $user --regid 100 --clear-groups sh -c "echo no >$KFT/marker"
done
assert_fails setpriv --reuid 65534 --regid 100 --clear-groups sh -c "echo no >/proc/$pid/root$KFT/marker"
assert_fails nsenter -t "$pid" -m -S 65534 -G 100 sh -c "echo no >$KFT/marker"
echo >checked
status=0
wait $! || status=$?
mount --make-rprivate /sys
assert_eq $status 3
assert_same during before
cat >want <<END
100 44
/home/ada ada ada /bin/sh
Uid: 1000 1000 1000 1000 Gid: 100 100 100 100 CapPrm: 0000000000000000 CapAmb: 0000000000000000
0 1 2 3
$KFT $KFT/marker
END
assert_same said want
assert_markers trace.kft echoed 'B|job'

# A program that was built with kftrace_marker.h needs no change.
chmod 666 /proc/fixture
kftrace record -F --graph -l fx_a --user 1000 -- mark-steps >said
assert_eq "$(<said)" 'failures 0, longest 0, too long -7'
assert_eq "$(kftrace profile --iterations step --json | jq -sc 'map(select(.number).calls)')" '[4,4,4]'

assert_exits 2 "--user 'bob': there is no such user" kftrace record -l fx_a --user bob -- true
assert_exits 2 "--user '4294968296': there is no such" kftrace record -l fx_a --user 4294968296 -- true
assert_exits 2 '--user applies to the command' kftrace record -l fx_a --user ada
assert_exits 1 "'ada' would keep root's capabilities" \
	setpriv --securebits +no_setuid_fixup kftrace record -l fx_a --user ada -- echo ran
assert_exits 1 'cannot make a mount namespace' \
	setpriv --bounding-set -sys_admin kftrace record -l fx_a --user ada -- echo ran
assert_eq "$(</sys/module/kftrace/refcnt)" 0 'mounts that outlive the command'
