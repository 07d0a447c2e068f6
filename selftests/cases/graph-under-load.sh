# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A graph of every function beneath a few busy roots survives forks, file writes and loopback
# traffic on both CPUs. Every call gets a duration and a return value.
# kernels: 6.12
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

# work CPU: forks, writes files and sends data over loopback on that CPU. The data must arrive
# intact.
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
# KASAN walks the stack at every allocation, and tracing that would fill the ring several times.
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
assert_nothing_missed
! kernel_has wrap || assert_ge "$(kft_stat calls_wrapped)" "$(kft_stat calls_not_wrapped)" wrapped
put filter ''
assert_eq "$(ftrace_sites)" 0 'sites attached'

cat "$KFT/trace" >trace
grep -aE '\|  +(\}|.*;)' trace >returns
for cpu in 0 1; do
	for function in kernel_clone copy_process shmem_write_begin tcp_sendmsg loopback_xmit; do
		grep -aqE "^ +$cpu\).* us .*\} /\* $function = 0x" returns ||
			fail "no return of $function on CPU $cpu"
	done
done
# Every call has a return, except those of the write that stopped the trace.
assert_no_match "$(grep -avE -e ' us +\|.*= 0x\w+ \*/' -e "-$$ .*no return recorded" returns)" .
