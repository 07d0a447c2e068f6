# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Several processes use every file at random, under load, while CPUs and traced modules come and go.
# Afterwards kftrace still works and unloads cleanly.
# kernels: newest
# timeout: 900
# extended: yes
. "$(dirname "$0")/../fixtures/torture.sh"

load_torture_fixtures
start_interrupts
random_operations "$(short_or_long 8 180)"
fx stop
assert_still_traces
rmmod kftrace
assert_nothing_left
