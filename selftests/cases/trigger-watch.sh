# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A watch names the function that wrote the variable. arm64 refuses it.
# kernels: newest 6.12 arm64
# extended: yes
. "$(dirname "$0")/../fixtures/mishaps.sh"

trace_mishaps
if kernel_has arm64; then
	assert_fails bash -c "echo watch:mishap_counter >$KFT/triggers"
	assert_match "$(<"$KFT/error_log")" 'only on x86-64'
	exit
fi

address=$(awk '$3 == "mishap_counter" { print $1 }' /proc/kallsyms)
for what in mishap_counter "0x$address/4"; do
	arm "watch:$what"
	mishap fail 1
	assert_running "$what"
	mishap corrupt 40
	assert_frozen "watch:$what \\(now 0x2a\\)" 'mishap_corrupt mishap_middle mishap_outer '
done

arm 'watch:panic_timeout/4'
timeout=$(</proc/sys/kernel/panic)
echo 7 >/proc/sys/kernel/panic
echo "$timeout" >/proc/sys/kernel/panic
assert_frozen 'watch:panic_timeout/4 \(now 0x7\)' '[_a-z]*proc_(do|int_conv)'

for wrong in watch:no_such_variable watch:0x1000/4 "watch:0x$address/3" watch:mishap_counter+1/4; do
	assert_fails bash -c "echo $wrong >$KFT/triggers"
done
printf 'watch:mishap_counter+%d/1\n' 0 1 2 3 4 >"$KFT/triggers" || true
assert_match "$(<"$KFT/error_log")" 'debug registers are taken'
assert_eq "$(<"$KFT/triggers")" watch:panic_timeout/4

arm watch:mishap_counter
rmmod mishaps
load_fixture mishaps
assert_running 'after the module went'
echo watch:mishap_counter >>"$KFT/triggers"
mishap corrupt 1
assert_frozen 'watch:mishap_counter \(now 0x3\)' 'mishap_corrupt '

printf 'watch:mishap_counter+%d/1\n' 0 1 2 3 >"$KFT/triggers"
assert_eq "$(wc -l <"$KFT/triggers")" 4 'four in place of one'
