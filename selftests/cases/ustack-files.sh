# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A user stack is named from the very files that ran, whenever it is unwound: in a container that
# has gone, and by dump. Stacks that are cut or lost are marked.
# The host case ustack-secrets reads the recordings.
# kernels: newest 6.12
# needs: stock
. "$(dirname "$0")/../fixtures/ustack.sh"

load_kftrace
program=$(type -P user-calls)
trace=(-l security_file_ioctl --comm user-calls)

# The container has the program under a name that is another program's outside, on an overlay that
# goes away with it.
modprobe overlay
cat >container <<END
mount -t tmpfs none root && cd root && mkdir -p top/usr/bin
cp $program top/usr/bin/ls
mount -t overlay none -o lowerdir=top/usr:/usr top/usr
ln -s usr/lib top/lib && ln -s usr/lib64 top/lib64
exec chroot top /usr/bin/ls plain
END
mkdir root
kftrace record -F --ustack -l security_file_ioctl -o "$OUT/ustack-record.kft" -- \
	unshare --mount --pid --fork bash container
kftrace report --json "$OUT/ustack-record.kft" >json
assert_eq "$(user_stacks '.comm == "ls"' <json)" "$PLAIN"
assert_match "$(jq -r 'select(.comm == "ls").ustack[1].object' json)" '/bin/ls$'

# dump unwinds long after the programs have run. One has been replaced by then, and one overwritten.
mkdir replaced overwritten
cp "$program" replaced
cp "$program" overwritten
kftrace start --ustack=64 "${trace[@]}"
assert_match "$(<"$KFT/filter")" '^\+ustack 64$'
replaced/user-calls plain deep
overwritten/user-calls plain
unshare --mount --pid --fork bash <(sed 's,bin/ls,bin/user-calls,' container)
cp --remove-destination /usr/bin/ls replaced/user-calls
cp /usr/bin/ls overwritten/user-calls
kftrace dump --json >json 2>err
assert_eq "$(user_stacks <json)" "$PLAIN
$SUBMIT$(printf ' descend%.0s' {1..30}) deep $MAIN
libc ustack_broken
$PLAIN"
assert_match "$(<err)" 'end at .*/overwritten/user-calls, which has been overwritten since it ran'
kftrace dump -o "$OUT/ustack-dump.kft"
assert_eq "$(kftrace report --json "$OUT/ustack-dump.kft" | user_stacks)" "$(user_stacks <json)"
cat "$KFT"/per_cpu/cpu*/snapshot >"$OUT/ustack-ring.bin"
assert_eq "$(calls | xargs -n 1 | uniq -c | xargs)" '4 security_file_ioctl'
assert_eq "$(events | wc -l)" 4

# The module holds the files until the line is removed. No stack can be unwound after that.
mount -t tmpfs none root
cp "$program" root
root/user-calls plain
assert_fails umount root
echo '!+ustack' >>"$KFT/filter"
umount root
kftrace dump --json >json 2>err
assert_eq "$(user_stacks <json | uniq)" ustack_broken
assert_match "$(<err)" 'let go of their programs'
kftrace reset

# A flight recorder's oldest copy has lost its beginning, or is whole.
kftrace record --ustack "${trace[@]}" --stack -b 64 --trigger call:process_cpu_clock_get \
	-o "$OUT/ustack-flight.kft" -- taskset 1 user-calls plain deep deep deep deep plain timed
kftrace report --json "$OUT/ustack-flight.kft" | user_stacks >stacks
assert_eq "$(tail -n 2 stacks)" "$PLAIN
vdso libc timed $MAIN"
assert_no_match "$(<stacks)" ustack_broken
assert_match "$(kftrace report "$OUT/ustack-flight.kft")" 'EVENTS\] \(overwritten\)'

# A burst loses nothing. A stack that does not fit the ring is marked and counted.
kftrace record --ustack "${trace[@]}" -- user-calls many 2>err
assert_match "$(<err)" ' 5000 events .* 0 lost'
assert_eq "$(kftrace report --json | user_stacks | uniq -c | xargs)" "5000 $SUBMIT many $MAIN"
kftrace start --ustack "${trace[@]}" -b 16
put options/overwrite 0
taskset 1 user-calls plain deep
assert_eq "$(kftrace dump --json | user_stacks)" "$PLAIN
ustack_lost"
assert_ge "$(kft_stat lost_full)" 1
kftrace reset

assert_exits 2 'applies to calls' kftrace start --ustack -e sched:sched_switch
for size in 0 65 -1 8k ''; do
	assert_exits 2 'expected a number of kilobytes, from 1 to 64' \
		kftrace start "--ustack=$size" "${trace[@]}"
	[[ ! $size ]] || assert_refused 'Invalid argument' put filter "+ustack $size"
done
assert_eq "$(<"$KFT/filter")" ''

# A flat trace hooks returns for the stacks' sake, but never those that are unsafe to hook.
put filter +ustack
echo 0 >"$KFT/options/graph"
echo 'vfs_read do_idle kprobe_seq_start' >>"$KFT/filter"
assert_match "$(<"$KFT/stats")" '^returns_hooked 1$'
