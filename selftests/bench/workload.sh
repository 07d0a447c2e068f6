# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The calls that are measured: the fixture's fx_leaf(), timed inside the kernel.

DEPTH=0

# load_module NAME DIR: a guest has its modules in $MODULES instead.
load_module() {
	insmod "${MODULES:-$2}/$1.ko"
}

call_leaf() {
	echo "leaf $1 $DEPTH" >/proc/fixture
}

# The median leaves out the round that warms the caches.
median_round() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		call_leaf "$CALLS"
		awk '$1 == "elapsed_ns" { print $2 }' /proc/fixture
	done | sort -n | sed -n "$((ROUNDS / 2 + 1))p"
}

# first_stack TRACE: how many frames its first stack has, from fx_leaf() on.
first_stack() {
	awk '$1 == "=>" { count += count || $2 == "fx_leaf"; next }
		count { exit }
		END { print count + 0 }' "$1"
}

# How many frames a system call takes depends on the kernel.
calibrate_depth() {
	kftrace_start stack
	call_leaf 1
	DEPTH=$((FRAMES - $(first_stack "$KFT/trace")))
	kftrace_stop
	((DEPTH >= 0)) || die "the shallowest call is more than $FRAMES frames deep"
}
