# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace graph --static" finds the calls in the code of a module of any architecture, and marks
# those that a recording has taken.
# The case needs a stock kernel, because a sanitizer would add its own calls to every function.
# needs: stock
# after: smoke-static-graph-record
# packages: graphviz xz-utils
. "$(dirname "$0")/../harness/lib.sh"

module=$MODULES/fixture.ko

# edge CALLER CALLEE: prints that edge's state, its number of calls, and how the call is made.
edge() {
	jq -r --arg from "$1" --arg to "$2" \
		'select(.caller == $from and .callee == $to) | "\(.state) \(.calls) \(.ways[])"' json
}

cat >want <<'END'
fx_do_tail
`- fx_tails
   |- fx_jump
   |  `- fx_hop  (tail call)
   |     `- fx_step  (tail call)
   `- fx_step
END
kftrace graph --static "$module" --root fx_do_tail >got
assert_same got want
xz -0 <"$module" >packed.ko.xz
kftrace graph --static packed.ko.xz --root fx_do_tail >got
assert_same got want 'a packed module'

kftrace graph --static "$module" >all
assert_match "$(<all)" 'fx_recurse  \(recursive\)'
assert_no_match "$(<all)" '__fentry__|mcount|__x86_\w*_thunk|__stack_chk_fail|__pfx_|__SCT__'
assert_match "$(kftrace graph --static "$module" --root fx_job_run)" '\* indirect call at \+0x'
assert_eq "$(kftrace graph --static "$module" --root fx_c --reverse --depth 2 | tr -dc 'a-z_')" \
	fx_cfx_bfx_a callers

kftrace graph --static "$module" -i "$OUT/code.kft" --all --json >json
assert_eq "$(edge fx_a fx_b)" 'taken 2 call'
assert_eq "$(edge fx_jump fx_hop)" 'taken 1 tail'
assert_eq "$(edge fx_job_run fx_do_chain)" 'taken 2 indirect'
assert_eq "$(edge fx_do_args fx_args)" 'never taken 0 call'
assert_eq "$(edge fx_do_recurse fx_recurse)" 'not traced null call'
assert_eq "$(edge fx_host fx_step)" 'not traced null call'

kftrace graph --static "$module" -i "$OUT/code.kft" --all -o all.svg
assert_match "$(<all.svg)" '>never taken<|; never taken<'
kftrace graph --static "$module" --format dot | dot -Tsvg >static.svg 2>err
assert_eq "$(<err)" '' "dot's complaints"
assert_match "$(<static.svg)" 'fx_tails'
