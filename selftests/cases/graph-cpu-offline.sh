# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A CPU's idle task never returns from the calls in which the CPU goes offline. Those calls are not
# counted as missed, however often that happens, and the idle task starts again at the outermost
# level when the CPU comes back.
# The case needs a stock kernel, because lockdep would report the kernel's own kretprobe code on
# the offline CPU.
# needs: stock
# kernels: newest 6.12 6.1 arm64
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

online=/sys/devices/system/cpu/cpu1/online

graph_fixture 'cpu_startup_entry do_idle cpuhp_*idle* *cpu_idle_dead *play_dead* *cpu_die fx_[abc]'
for round in 1 2 3 4; do
	echo 0 >"$online"
	echo 1 >"$online"
	(pin 1 && fx chain "$round")
done
put tracing_on 0
assert_nothing_missed
tree 0 >idle
assert_eq "$(grep -c '^ *cpuhp_report_idle_dead(.*inferred' idle)" 4 'ways out'
assert_eq "$(grep -c '^cpu_startup_entry(' idle)" 4 'ways back'
assert_no_match "$(<idle)" 'return missed|no return recorded'
assert_eq "$(tree | grep -c '^} /\* fx_a = ')" 4
