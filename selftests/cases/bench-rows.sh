# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The benchmark runs the rows that are asked for, and the rows that they are compared with, and
# leaves the machine's tracing settings as they were. The measured costs are not checked here.
# needs: x86
# kernels: 6.1 6.12 newest
# timeout: 300
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

bench=$(dirname "$0")/../bench/run.sh
export CALLS=10

settings() {
	cd "$TRACEFS" || exit
	grep -H '' current_tracer set_{ftrace_filter,graph_function,event} tracing_on \
		kprobe_events options/func*
	ls instances
	cut -d ' ' -f 1 /proc/modules
}

before=$(settings)
table=$("$bench" 'kftrace stack, varied' 'kftrace outside the roots, task' 'kftrace field, *' \
	'kftrace bytes, record')
assert_eq "$(settings)" "$before"

assert_match "$table" '^varied: [0-9]+ different stacks '
assert_match "$table" '^ftrace stack, varied +-?[0-9.]+$'
assert_match "$table" '^kftrace stack, varied +-?[0-9.]+ .* 1/15 .* ftrace stack, varied'
assert_match "$table" '^ftrace outside the roots, task +-?[0-9.]+$'
for context in task spinlock irqsoff softirq hardirq; do
	assert_match "$table" "^$context: one stack of [0-9]+ frames"
	assert_match "$table" "^kftrace field, $context +-?[0-9.]+ .* 1/4 .* kprobe field, $context"
done
assert_match "$table" '^kftrace bytes, record +16\.0 +16 met$'
assert_eq "$(grep -cE '^(k?ftrace|kprobe) ' <<<"$table")" 15 rows

status=0
"$bench" 'no such row' 2>complaint || status=$?
assert_eq "$status" 2
assert_match "$(<complaint)" "no row matches 'no such row'"
