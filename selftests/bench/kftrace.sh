# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace as a tracer of the benchmark. Modes: idle, entry, args, stack.

KFT=/sys/kernel/debug/kftrace

kftrace_start() {
	load_module kftrace "$BENCH/../.."
	[[ $1 != idle ]] || return 0
	[[ $1 != entry ]] || echo 0 >"$KFT/options/args"
	[[ $1 == stack ]] || echo 0 >"$KFT/options/stack"
	echo fx_leaf >"$KFT/filter"
}

kftrace_stat() {
	awk -v key="$1" '$1 == key { print $2 }' "$KFT/stats"
}

kftrace_check() {
	local entry='\(0x0, 0xf{16}, 0x0, .*\)' stack=0 key

	for key in lost overwritten stacks_shed; do
		expect "kftrace $1: $key" "$(kftrace_stat "$key")" 0
	done
	if [[ $1 == idle ]]; then
		expect 'kftrace idle: events' "$(kftrace_stat events)" 0
		return
	fi
	[[ $1 != entry ]] || entry=
	[[ $1 != stack ]] || stack=$FRAMES
	expect "kftrace $1: events" "$(kftrace_stat events)" $((ROUNDS * CALLS))
	expect "kftrace $1: frames" "$(first_stack "$KFT/trace")" "$stack"
	grep -qE ": fx_leaf$entry <-fx_loop$" "$KFT/trace" || die "kftrace $1: no such entry"
}

kftrace_stop() {
	[[ ! -d $KFT ]] || rmmod kftrace
}
