# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A ring can have only one consuming reader at a time, since two would each see only some of the
# events. Readers that do not consume are not affected.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

open() {
	true <"$KFT/$1"
}

load_kftrace
exec 3<"$KFT/trace_pipe"
assert_refused busy open trace_pipe
assert_refused busy open per_cpu/cpu1/raw
open trace
open per_cpu/cpu1/snapshot
exec 3<&-

exec 3<"$KFT/per_cpu/cpu1/raw"
assert_refused busy open trace_pipe
assert_refused busy open per_cpu/cpu1/raw
open per_cpu/cpu0/raw
exec 3<&-
open trace_pipe
