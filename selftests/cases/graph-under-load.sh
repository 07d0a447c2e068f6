# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Roots with every function beneath them survive forks, file writes and
# loopback traffic on both CPUs, with a duration and a return value for every
# call.
# needs: fprobe
# kernels: 6.12
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

# The load, on one CPU. What went through the socket must arrive whole.
work() {
	pin "$1"
	head -c 16384 /dev/urandom >"sent$1"
	busybox nc -l -p "700$1" >"received$1" </dev/null &
	wait_until 60 grep -qs ":$(printf %X "700$1") 0*:0000 0A" /proc/net/tcp /proc/net/tcp6
	cat "sent$1" >"/dev/tcp/127.0.0.1/700$1"
	wait $!
	cmp "sent$1" "received$1"
}

busybox ip link set lo up
trap 'busybox ip link set lo down' EXIT
pin 0
graph_fixture '' 'kernel_clone vfs_write __sys_connect'
put options/args 0
put tracing_on 0
# KASAN walks the stack at every allocation, which would fill the ring several times.
! kernel_has kasan || put notrace 'unwind_* update_stack_state *kernel_text_address stack_trace_*'
put filter '*'
assert_ge "$(kft_stat returns_hooked)" 15000

put tracing_on 1
pids=()
for cpu in 0 1; do
	work "$cpu" &
	pids+=($!)
done
for pid in "${pids[@]}"; do
	wait "$pid"
done
put tracing_on 0
if kernel_has preempt; then
	# A task that is preempted inside ftrace's recursion lock can miss an interrupt's first calls.
	assert_eq "$(kft_stat lost) $(kft_stat returns_missed)" "$(kft_stat lost_missed) 0"
	assert_le "$(kft_stat lost)" "$(($(kft_stat events) / 500))" 'calls missed'
else
	assert_nothing_missed
fi
put filter ''
assert_eq "$(ftrace_sites)" 0 'sites attached'

cat "$KFT/trace" >trace
grep -aE '\|  +(\}|.*;)' trace >returns
for cpu in 0 1; do
	for function in kernel_clone copy_process shmem_file_write_iter tcp_sendmsg loopback_xmit; do
		grep -aqE "^ +$cpu\).* us .*\} /\* $function = 0x" returns ||
			fail "no return of $function on CPU $cpu"
	done
done
# Only the write that stopped the trace is unfinished.
assert_no_match "$(grep -avE -e ' us +\|.*= 0x\w+ \*/' -e "-$$ .*no return recorded" returns)" .
