#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Times "kftrace report" on this machine, on one and on ten million events of a
# synthetic graph with six arguments a call. It needs no guest and no root.
set -eu

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
make -s -j"$(nproc)" -C "$(dirname "$0")/../../userspace" O="$build" all "$build/synthesize"

TIMEFORMAT='%U %S'
printf '%-8s %10s %12s %12s\n' view events 'CPU seconds' 'ns an event'
for events in 1000000 10000000; do
	"$build/synthesize" "$build/$events.kft" "$events"
	for view in tree --flat --json; do
		options=(-i "$build/$events.kft")
		[[ $view == tree ]] || options+=("$view")
		{ time "$build/kftrace" report "${options[@]}" >/dev/null; } 2>&1 | tail -n 1 |
			awk -v view="$view" -v events="$events" '{
				printf "%-8s %10d %12.2f %12.0f\n", view, events, $1 + $2,
				       ($1 + $2) * 1e9 / events
			}'
	done
done
