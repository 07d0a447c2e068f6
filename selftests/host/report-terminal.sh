# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On a terminal, "kftrace report" folds nvidia-uvm's page faults into a few screens, with the counts
# and ranges that the JSON has, and fits the width. A pipe gets neither unless it asks.
# needs: uvm
# kernels: 6.12
# after: dump-terminal
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

cp "$OUT/uvm-typed.kft" trace.kft
unset COLUMNS NO_COLOR
export TERM=xterm KFTRACE_PAGER=cat

# on_terminal COLUMNS OPTION...: prints what report shows there, without its colours.
on_terminal() {
	script -qec "stty cols $1; kftrace report ${*:2}" /dev/null </dev/null |
		sed 's/\x1b\[[0-9]*m//g; s/\r$//'
}

# Prints the number of lines in a file that show calls.
call_lines() {
	grep -cE '\| +[a-z_.][a-zA-Z0-9_.]*\(' "$1"
}

kftrace report >plain
assert_ge "$(wc -l <plain)" 70000 'lines in a pipe'
assert_ge "$(wc -L <plain)" 400 'columns in a pipe'
assert_no_match "$(<plain)" '\.\.|as above'

for columns in 80 120 200; do
	on_terminal "$columns" >screen
	assert_le "$(wc -l <screen)" 299 "lines of $columns columns"
	assert_eq "$(wc -L <screen)" "$columns" columns
	folded=$(sed -n 's/^# Calls folded into other lines: \([0-9]*\).*/\1/p' screen)
	assert_eq "$((folded + $(call_lines screen)))" "$UVM_CALLS" 'calls shown or counted'
	kftrace report --fold --width "$columns" >asked
	assert_same asked screen 'a pipe that asks'
done
assert_eq "$(on_terminal 0 | wc -L)" 80 'columns of a terminal without a size'
assert_eq "$(COLUMNS=90 on_terminal 200 --no-pager | wc -L)" 90 'columns from the environment'
assert_eq "$(on_terminal 80 --flat | wc -L)" 80 'columns of single events'

on_terminal 80 --no-fold >screen
assert_eq "$(call_lines screen) $(wc -L <screen)" "$UVM_CALLS 80" 'calls and columns, unfolded'
on_terminal 80 --no-fold --width 0 >screen
kftrace report --no-fold >asked
assert_same screen asked 'a terminal that asks for everything'
assert_eq "$(on_terminal 80 --json | cksum)" "$(kftrace report --json | cksum)" JSON

# The faults come in 4 rounds, each of one that makes a block and 5 that do not.
kftrace report --json -l uvm_va_block_cpu_fault >json
mapfile -t addresses < <(jq -r 'select(.type == "entry").args.fault_addr' json)
total=$(jq -s 'map(.duration_ns // 0) | add' json)
kftrace report --fold | grep ' uvm_va_block_cpu_fault(' >faults
for range in 1:0:18 2:1:23; do
	IFS=: read -r line first last <<<"$range"
	assert_match "$(sed -n "${line}p" faults)" \
		"$(printf 'fault_addr=%#x\\.\\.%#x,' "${addresses[first]}" "${addresses[last]}")"
done
# The column drops decimals to stay narrow, so each line may lack up to a microsecond.
shown=$(awk -F '|' '{ gsub(/[^0-9.]/, "", $2); us += $2 } END { printf "%.0f", us * 1000 }' faults)
assert_le "$shown" "$total" 'the total duration'
assert_ge "$shown" "$((total - 2000))" 'the total duration'

assert_no_match "$(kftrace report --no-args)" '[a-z0-9]\([^)]' 'with --no-args'
assert_exits 2 'expected 60 to 65535 columns' kftrace report --width 59
assert_exits 2 'expected 60 to 65535 columns' kftrace report --width wide
assert_exits 2 'contradict' kftrace report --fold --no-fold
assert_exits 2 'prints no tree' kftrace report --fold --flat
assert_exits 2 'prints whole objects' kftrace report --json --no-args
