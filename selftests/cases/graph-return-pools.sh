# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel's pools for return hooks take memory for every possible CPU. With many of those,
# kftrace keeps the pools within an eighth of the available memory, and tells the user what it had
# to give up for that.
# needs: cpu-pools
# cpus: 64
# append: maxcpus=2
# boot: dies
# expect: Kernel panic - not syncing: sysrq triggered crash
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/low_memory.sh"

vmalloc_kb() {
	awk '$1 == "VmallocUsed:" { print $2 }' /proc/meminfo
}

# start_within_budget OPTION...: starts a graph. The pools stay within their limit, and take no more
# memory than the stats file says.
start_within_budget() {
	local available used

	available=$(available_kb) used=$(vmalloc_kb)
	kftrace start --graph "$@" 2>err
	cat err
	assert_le "$(kft_stat return_pools_kb)" $((available / 8)) 'the pools'
	# Allow 10 MiB for the records of the tasks' open calls, and a little for the table of
	# sites.
	assert_le $(($(vmalloc_kb) - used)) $(($(kft_stat return_pools_kb) + 10500)) 'KiB taken'
}

load_fixture fixture
load_kftrace buffer_size_kb=64
leave_available 100
if kernel_has kretprobes; then
	start_within_budget -l 'vfs_*,tcp_*,fx_a,fx_b,fx_c'
	assert_match "$(<err)" 'too little memory to hook the returns of [0-9]{3} functions'
	assert_eq $(($(kft_stat returns_hooked) + $(kft_stat returns_starved))) \
		"$(wc -l <"$KFT/functions")" 'functions with and without a hook'
else
	start_within_budget -l 'tcp_*,:mod:fixture,:mod:9p*'
	assert_match "$(<err)" 'memory is short, so fewer calls can be open'
fi
fx chain 1
assert_match "$(tree $$)" '\} /\* fx_a = 0x1a '
kftrace reset
assert_eq "$(grep -E '^return(s_starved|_pools)' "$KFT/stats" | xargs)" \
	'returns_starved 0 return_pools_kb 0 return_pools_halved 0'
rmmod kftrace

# End the guest with a panic, or the harness would bring all 64 CPUs online as it cleans up.
echo c >/proc/sysrq-trigger
