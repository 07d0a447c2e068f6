# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A watch trigger names the function that wrote to the variable. On arm64 it is refused.
# kernels: newest 6.12 arm64
# extended: yes
. "$(dirname "$0")/../fixtures/triggers.sh"

trace_bugs
if kernel_has arm64; then
	assert_fails bash -c "echo watch:buggy_counter >$KFT/triggers"
	assert_match "$(<"$KFT/error_log")" 'only on x86-64'
	exit
fi

address=$(awk '$3 == "buggy_counter" { print $1 }' /proc/kallsyms)
for what in buggy_counter "0x$address/4"; do
	arm "watch:$what"
	provoke fail 1
	assert_running "$what"
	provoke corrupt 40
	assert_frozen "watch:$what \\(now 0x2a\\)" 'buggy_corrupt buggy_middle buggy_outer '
done

arm 'watch:panic_timeout/4'
write_panic_timeout
assert_frozen 'watch:panic_timeout/4 \(now 0x7\)' '[_a-z]*proc_(do|int_conv)'

for wrong in watch:no_such_variable watch:0x1000/4 "watch:0x$address/3" watch:buggy_counter+1/4; do
	assert_fails bash -c "echo $wrong >$KFT/triggers"
done
printf 'watch:buggy_counter+%d/1\n' 0 1 2 3 4 >"$KFT/triggers" || true
assert_match "$(<"$KFT/error_log")" 'debug registers are taken'
assert_eq "$(<"$KFT/triggers")" watch:panic_timeout/4

arm watch:buggy_counter
rmmod bugs
load_fixture bugs
assert_running 'after the module went'
echo watch:buggy_counter >>"$KFT/triggers"
provoke corrupt 1
assert_frozen 'watch:buggy_counter \(now 0x3\)' 'buggy_corrupt '

printf 'watch:buggy_counter+%d/1\n' 0 1 2 3 >"$KFT/triggers"
assert_eq "$(wc -l <"$KFT/triggers")" 4 'four in place of one'
