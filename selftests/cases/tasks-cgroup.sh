# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A cgroup rule selects the tasks that are in or below that cgroup at the time of each call, and
# --cgroup takes its path in any of the usual forms.
# needs: cgroups
# kernels: 6.12
# timeout: 300
. "$(dirname "$0")/../fixtures/graph.sh"

top=/sys/fs/cgroup

# enter CGROUP: moves this shell. It forks nothing, so the shell stays its CPU's latest task.
enter() {
	echo 0 >"$top$1/cgroup.procs"
}

clean_up() {
	enter /
	find "$top"/* v1/* -depth -type d -exec rmdir {} +
	umount "$top" v1
}

# The calls in /job and below it have odd numbers.
wander() {
	fx chain 2
	enter /job
	fx chain 1
	fx chain 3
	enter /jobs
	fx chain 4
	enter /job/inner
	fx chain 5
	(fx chain 7 && enter / && fx chain 6)
	fx chain 9
	enter /
	fx chain 8
}

arguments() {
	kftrace "$@" --raw --json | jq -r '.args.arg1 // empty' | xargs
}

mkdir v1
mount -t cgroup2 none "$top"
mount -t cgroup -o none,name=old none v1
trap clean_up EXIT
mkdir -p "$top"/{job/inner,jobs,'odd (removed)'} v1/legacy
pin 0
trace_fixture fx_c

# Each mode has other fast paths.
put tasks 'cgroup 0::/job/'
assert_eq "$(<"$KFT/tasks")" 'cgroup /job'
for mode in '1 0' '0 1' '0 0'; do
	put options/stack "${mode% *}"
	put options/graph "${mode#* }"
	clear_trace
	wander
	assert_eq "$(arguments dump)" '0x1 0x3 0x5 0x7 0x9' "stack and graph: $mode"
	assert_eq "$(<"$KFT/filtered")" '4 tasks fx_c [fixture]'
done
echo '!cgroup /job/inner' >>"$KFT/tasks"
clear_trace
wander
assert_eq "$(first_arguments)" '0x1 0x3' 'an exclusion'

for refusal in '/none:no cgroup v2 has' "job:begins with '/'" '/job/cgroup.procs:a file of' \
	"$top/job:without its mount point"; do
	assert_fails put tasks "cgroup ${refusal%%:*}"
	assert_match "$(tail -n 3 "$KFT/error_log")" "${refusal#*:}"
done
assert_eq "$(<"$KFT/tasks")" $'cgroup /job\n!cgroup /job/inner'

# Paths are those of the writer's and the reader's cgroup namespace.
enter /job
assert_eq "$(unshare -C sh -c "echo cgroup /inner >$KFT/tasks; cat $KFT/tasks")" 'cgroup /inner'
enter /
assert_eq "$(<"$KFT/tasks")" 'cgroup /job/inner'

# A new cgroup is not the removed one of that name, and the file can always be written back.
echo 'cgroup /odd (removed)/' >>"$KFT/tasks"
rmdir "$top/job/inner"
mkdir "$top/job/inner"
rules=$'cgroup /job/inner (removed)\ncgroup /odd (removed)/'
assert_eq "$(<"$KFT/tasks")" "$rules"
clear_trace
wander
assert_eq "$(calls)" '' 'a removed cgroup'
put tasks "$rules"
assert_eq "$(<"$KFT/tasks")" "$rules" 'written back'

cd "$top/job" || exit
kftrace start -l fx_c --cgroup "$top/job/" --cgroup 0::/job --cgroup /job --cgroup job --cgroup . \
	--cgroup inner --cgroup ../jobs --cgroup '/odd (removed)'
cd "$SCRATCH" || exit
assert_eq "$(<"$KFT/tasks")" $'cgroup /job\ncgroup /job/inner\ncgroup /jobs\ncgroup /odd (removed)/'
assert_exits 2 'there is no such cgroup' kftrace start --cgroup "$top/none"
assert_exits 2 'not a directory of a cgroup' kftrace start --cgroup .
for path in v1/legacy /legacy 1:name=old:/legacy; do
	assert_exits 2 'a cgroup of version 1' kftrace top --cgroup "$path"
done

# /jobs goes away under both the recording's rules and those that it has to put back.
kftrace record -b 64 -l fx_c --cgroup /job --cgroup /jobs -- \
	bash -c "top=$top; $(declare -f fx enter wander); wander; rmdir $top/jobs" 2>err
assert_eq "$(arguments report)" '0x1 0x3 0x4 0x5 0x7 0x9'
assert_match "$(<err)" '3 calls of fx_c .* left out by --cgroup'
assert_match "$(<err)" 'the cgroup /jobs was removed'
assert_match "$(<"$KFT/tasks")" '^cgroup /jobs \(removed\)$'

# A recorder inside the cgroup must not trace its own reads.
kftrace record -b 64 -l vfs_read --cgroup / -- true 2>err
assert_match "$(<err)" 'it would trace itself'
