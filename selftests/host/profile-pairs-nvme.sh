# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace profile --pair" matches each read of an nvme disk with its completion in an interrupt,
# by their kiocb, just as --follow does by the way between them.
# after: follow-nvme
# needs: nvme btf stock-module-btf
# kernels: 6.12
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

for name in fio plugged scheduled; do
	cp "$OUT/follow-$name.kft" trace.kft
	assert_eq "$(kftrace profile --json --pair 'aio_read:req => aio_complete_rw:kiocb' |
		jq -c '[.count, .leftovers, .unmatched_releases, .total_ns, .max_ns]')" \
		"$(kftrace report --json | jq -sc '
			map(select([.type, .func] | IN(["exit", "aio_read"], ["entry", "aio_complete_rw"]))) |
			group_by(.request) | map(sort_by(.type) | [.[0].ts - .[1].ts, 0] | max) |
			[64, 0, 0, add, max]')" "$name"
done
