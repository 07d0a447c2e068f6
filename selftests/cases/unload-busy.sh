# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace can be unloaded safely while every context is making traced calls. rmmod is refused while
# one of its files is open.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

load_fixture fixture
pin 1
for context in softirq hardirq worker; do
	fx every 5000 "$context" leaf 2
done
[[ $HOSTTYPE != x86_64 ]] || fx every 5000 nmi leaf 2
while :; do
	fx leaf 1000
done &
load=$!
pin 0

for _ in 1 2; do
	load_kftrace filter=:mod:fixture
	put tasks "pid $load"
	echo 'comm *' >>"$KFT/tasks"
	assert_ge "$(kft_stat events)" 1
	for file in trace_pipe filter; do
		assert_refused 'in use' rmmod kftrace 3<"$KFT/$file"
	done
	rmmod kftrace
	[[ ! -e $KFT ]] || fail "$KFT is still there"
done
assert_eq "$(ftrace_sites)" 0 'sites attached'
kill "$load"
