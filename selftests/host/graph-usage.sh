# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace graph" rejects wrong usage and unusable input with a message that says why, and then
# leaves existing files as they were.
# needs: x86
# kernels: 6.1
# after: smoke-static-graph-record
# packages: graphviz binutils
. "$(dirname "$0")/../harness/lib.sh"

module=$MODULES/fixture.ko
recording=$OUT/code.kft
cli=$(command -v kftrace)

assert_exits 2 'expected text, json' kftrace graph --format pdf
assert_exits 2 'one format' kftrace graph --format dot --json
assert_exits 2 'suffix names no format' kftrace graph -o calls.pdf
assert_exits 2 'number of levels' kftrace graph --depth -1
assert_exits 2 'no recording to select' kftrace graph --static "$module" -P 1
assert_exits 2 'would overwrite' kftrace graph --json "$recording" -o "$recording"
assert_exits 1 'the nearest: fx_tails' kftrace graph "$recording" --root fx_tailz
assert_exits 1 'not an ELF file' kftrace graph --static "$recording"
assert_exits 1 'not a kernel module' kftrace graph --static "$cli"
assert_exits 1 'both the module fixture' kftrace graph --static "$module" --static "$module"
head -c 9000 "$module" >short.ko
assert_exits 1 'cannot read short.ko' kftrace graph --static short.ko

objcopy --dump-section .note.gnu.build-id=id "$MODULES/untraceable.ko" copy.ko
objcopy --update-section .note.gnu.build-id=id "$module" rebuilt.ko
assert_exits 1 'not the fixture that was recorded' kftrace graph --static rebuilt.ko -i "$recording"

mkdir pictures
echo earlier >pictures/calls.png
assert_exits 1 'install the package graphviz' \
	env PATH="$PWD" "$cli" graph "$recording" -o pictures/calls.png
assert_eq "$(cat pictures/*)" earlier
assert_match "$(script -qc "kftrace graph '$recording' --format png" /dev/null)" 'not for a terminal'

assert_match "$(kftrace graph --static "$module" -i "$recording" --root fx_a -P 1 2>&1)" 'none that were selected'
assert_match "$(env --ignore-signal=CHLD kftrace graph "$recording" --format svg)" '</svg>'

objcopy --redefine-sym 'fx_b=<b>&"];x[' "$module" odd.ko
assert_match "$(kftrace graph --static odd.ko --root fx_a --format svg)" '>&lt;b&gt;&amp;\?\];x\[<'
