# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace report" needs less than 100 MB for ten million events, even if all are inside two calls.
# No reader's memory grows with the number of tasks that have come and gone, and each call path
# takes no more memory than the manual says.
# kernels: none
# timeout: 600
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

flock "$HOST_BUILD.lock" make -s -C "$TOP/userspace" O="$HOST_BUILD" "$HOST_BUILD/synthesize"
"$HOST_BUILD/synthesize" trace.kft 10000000

# ulimit limits the address space, which is never smaller than the resident memory.
megabytes=100
limited() {
	(ulimit -v $((megabytes * 1000 * 1000 / 1024)) && kftrace "$@") || touch failed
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

# 400,000 requests hand work off, and 40,000 of them more that never runs.
"$HOST_BUILD/synthesize" follow.kft 4000000 follow
assert_eq "$(limited report follow.kft 2>err | awk '/ wake\(/ { runs++ } /never ran/ { never++ }
	/given up/ { lost++ } END { print runs, never + lost }')" '400000 40000' 'runs, and the rest'
assert_match "$(<err)" 'hand-offs that were given up.*: 723[23]$'
assert_eq "$(limited report --json follow.kft 2>err | grep -c '"type":"handoff"')" 400000 runs
[[ ! -e failed ]] || fail 'requests took too much memory'

# 190,000 tasks come and go, while 10,000 sleep in root() and sleep(), and then call wake().
"$HOST_BUILD/synthesize" return.kft 2660000 return
"$HOST_BUILD/synthesize" exit.kft 1330000 exit
"$HOST_BUILD/synthesize" vanish.kft 1330000 vanish
for shape in return:60 exit:160 vanish:160; do
	megabytes=${shape#*:}
	shape=${shape%:*}
	for reader in report 'report --json -g root' profile 'profile --slowest 1 wake' graph errors \
		'profile --iterations it -P 1' 'export --format '{html,perfetto,pftrace}; do
		# shellcheck disable=SC2086
		limited $reader -i "$shape.kft" >/dev/null 2>err
		[[ ! -e failed ]] || fail "$reader on $shape.kft: $(<err)"
	done
	limited export --format folded --weight calls "$shape.kft" >"$shape.folded" 2>"$shape.err"
	assert_match "$(<"$shape.folded")" '^root 200000$' "$shape"
done
for shape in return exit; do
	assert_match "$(<$shape.folded)" '^root;sleep;wake 10000$' "sleepers among tasks that $shape"
	assert_no_match "$(<$shape.err)" 'given up|gap'
done
# In vanish.kft nothing shows that the other tasks have exited. The reader gives up on the tasks
# that have been quiet the longest, and those are the sleepers.
assert_match "$(<vanish.folded)" '^\[gap\];wake 10000$'
assert_match "$(<vanish.err)" 'tasks whose open calls were given up.*: 1[0-9]{5}\b'

"$HOST_BUILD/synthesize" paths.kft 3000000 paths
megabytes=220
assert_ge "$(limited export --format folded paths.kft | wc -l)" 1390000 paths
megabytes=50
assert_match "$(limited profile paths.kft | sed -n 1p)" '^# 1500000 calls of 1025 functions'
[[ ! -e failed ]] || fail 'paths took too much memory'
