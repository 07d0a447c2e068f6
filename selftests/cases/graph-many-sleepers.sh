# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# 10,000 threads that sleep in a traced function lose no call and no return, and neither does any
# other task meanwhile. That holds with and without the stub, for threads from before and from after
# the start of tracing.
# kernels: 6.12
# timeout: 600
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

THREADS=10000
LIMIT=/proc/sys/kernel/threads-max
SLEEPERS=/sys/module/sleepers/parameters

start_graph() {
	load_fixture kftrace buffer_size_kb=2048
	put options/stack 0
	put options/graph 1
	put filter $'sleepers_doze { args=1 }\nfx_[abc]'
}

# Prints how many threads have a call in the trace, and how many of those got their argument back.
count_returns() {
	kftrace dump --raw --json -l sleepers_doze | awk -F '"tid":|"arg1":|"retval":' '
		{ tid = $2 + 0; split($3, quoted, "\""); value = quoted[2] }
		/"type":"entry"/ { number[tid] = value }
		/"type":"exit"/ { right += value != "" && value == number[tid] }
		END { print length(number), right }'
}

# check WRAPPING: sends the threads to sleep, making them first if need be, and wakes them again.
check() {
	local calls=$((THREADS + 3)) wanted="0 $((THREADS + 3))"

	echo 1 >"$SLEEPERS/asleep"
	echo 1 >"$SLEEPERS/fork"
	fx chain 1
	echo 0 >"$SLEEPERS/asleep"
	assert_nothing_missed
	assert_eq "$(kft_stat events) $(kft_stat overwritten)" "$((2 * calls)) 0" events
	! (($1)) || ! kernel_has wrap || wanted="$calls 0"
	assert_eq "$(hooks)" "$wanted" 'calls wrapped and not'
	assert_eq "$(count_returns)" "$THREADS $THREADS" 'threads, right returns'
	rmmod kftrace
	echo "done at $SECONDS s"
}

# Nothing could fork under the old limit while the threads exist.
clean_up() {
	[[ ! -d $SLEEPERS ]] || rmmod sleepers
	echo "$limit" >"$LIMIT"
}

limit=$(<"$LIMIT")
trap clean_up EXIT
echo $((2 * THREADS)) >"$LIMIT"
load_fixture fixture

load_fixture sleepers threads="$THREADS"
start_graph
check 0
load_fixture kftrace_stub
start_graph
check 1
rmmod sleepers

load_fixture sleepers threads="$THREADS"
start_graph
check 1
rmmod kftrace_stub
start_graph
check 0
