# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A single "kftrace record" gives a graph of the kernel's own functions, with typed arguments and
# stacks.
# needs: btf
# kernels: newest 5.10
# timeout: 400
. "$(dirname "$0")/../harness/lib.sh"

export KFTRACE_MODULE=$MODULES/kftrace.ko
kftrace record -g vfs_read --stack -- cat /proc/version >version
assert_same version /proc/version
kftrace report >"$OUT/typed-graph.txt"
kftrace report --json >json
assert_match "$(<"$OUT/typed-graph.txt")" \
	'cat-[0-9]+ .*\|  vfs_read\(file=0xff\w{14}, buf=0x\w+, count=\w+, pos=0xff\w{14}\) \{'
assert_match "$(<"$OUT/typed-graph.txt")" '\|    +version_proc_show\(m=0xff\w{14}, v=0x'
assert_no_match "$(jq -r 'select(.type == "entry").caller' json)" 'kretprobe|rethook|kftrace_stub' \
	"the return hook's own calls"
assert_match "$(jq -r 'select(.type == "exit" and .func == "vfs_read").retval' json)" \
	"^$(wc -c <version)$"
assert_match "$(jq -r 'select(.type == "entry" and .func == "version_proc_show") |
		       [.stack[].func] | join(" ")' json)" \
	'^version_proc_show seq_read_iter .*vfs_read ksys_read '
