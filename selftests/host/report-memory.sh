# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# report needs under 100 MB for ten million events, even when two calls hold them all.
# kernels: none
# timeout: 300
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

flock "$HOST_BUILD.lock" make -s -C "$TOP/userspace" O="$HOST_BUILD" "$HOST_BUILD/synthesize"
"$HOST_BUILD/synthesize" trace.kft 10000000

# The limit is on address space, which is never less than resident memory.
limited() {
	(ulimit -v $((100 * 1000 * 1000 / 1024)) && kftrace "$@") || touch failed
}

limited report --no-fold | grep -v -e '} /\* some' | awk '
	/\(arg1=0x/ { calls++ } /continues below/ { breaks++ } /\* continued/ { resumed++ }
	END { print calls, breaks, resumed }' >counts
read -r calls breaks resumed <counts
assert_eq "$calls" 5000000 calls
assert_ge "$breaks" 1 'continuation marks'
assert_eq "$resumed" "$breaks" 'trees resumed'
assert_eq "$(limited report | grep -c '} /\* root = ')" 2 roots
assert_eq "$(limited report --json | wc -l)" 10000001 'lines of JSON'
[[ ! -e failed ]] || fail 'report failed within the limit'
