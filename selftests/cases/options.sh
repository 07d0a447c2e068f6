# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The options have their documented defaults. Turning off options/args or options/stack removes that
# part from an event.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_c
for option in args stack overwrite follow_forks fast_path wrap; do
	assert_eq "$(<"$KFT/options/$option")" 1 "$option"
done

for args in 0 1; do
	for stack in 0 1; do
		put options/args "$args"
		put options/stack "$stack"
		assert_eq "$(<"$KFT/options/args") $(<"$KFT/options/stack")" "$args $stack"
		clear_trace
		fx chain 1
		entry=(': fx_c <-fx_b$' ': fx_c\(0x1, 0xb, 0xc, .*\) <-fx_b$')
		assert_match "$(events)" "${entry[args]}"
		below=('^$' '^fx_c fx_b fx_a ')
		assert_match "$(frames)" "${below[stack]}"
	done
done
