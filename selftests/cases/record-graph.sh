# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace record -g" records the calls inside a root, with arguments and results, and "report"
# shows them as the module's trace file does. "dump -o" saves the same kind of file.
. "$(dirname "$0")/../fixtures/fixture.sh"

# Prints the recording's graph on one line, without the columns and the arguments.
tree() {
	kftrace report --raw | sed -E '/^#/d; s/^[^|]*\|[^|]*\| *//; s/\([^)]*\)//' | paste -sd ' '
}

load_fixture fixture
KFTRACE_MODULE=$MODULES/kftrace.ko kftrace record -g fx_a -l 'fx_[bc] fx_leaf' -- \
	sh -c 'echo chain 1 >/proc/fixture; echo leaf 5 >/proc/fixture' 2>err
assert_match "$(<err)" 'wrote 6 events to trace.kft .* 0 lost'
assert_match "$(<err)" '5 calls of fx_leaf \[fixture\] left out by -g: '
assert_eq "$(tree)" 'fx_a { fx_b { fx_c; /* = 0x18 */ } /* fx_b = 0x19 */ } /* fx_a = 0x1a */'
assert_match "$(kftrace report --raw)" ' fx_c\(0x1, 0xb, 0xc\b'
assert_eq "$(stat -c %a trace.kft)" 600
kftrace report >"$OUT/record-graph.txt"
install -m 644 trace.kft "$OUT/record-graph.kft"

kftrace record -g fx_a -l 'fx_[bc]' --max-graph-depth 2 --count 1 -- \
	sh -c 'echo chain 2 >/proc/fixture; echo chain 3 >/proc/fixture'
assert_eq "$(tree)" 'fx_a { fx_b; /* = 0x1a */ } /* fx_a = 0x1b */'
assert_same trace.kft.old "$OUT/record-graph.kft" 'the earlier file'

pin 0
kftrace start -g fx_a -l 'fx_[bc]' --stack
fx chain 4
put marker hello
events >want
kftrace dump >dumped
kftrace dump -o dump.kft
kftrace report -i dump.kft >reported
assert_same reported dumped 'a saved dump'
kftrace dump --raw >dumped
events dumped >got
assert_same got want 'dump against the trace file'
assert_match "$(<got)" '^ => fx_b$'
