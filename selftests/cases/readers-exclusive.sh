# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Consuming readers exclude each other, since each would see a part of the
# events.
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
