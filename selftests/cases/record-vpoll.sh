# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A single "kftrace record" shows what the kernel does inside each file operation of the vpoll
# driver.
# needs: vpoll
# kernels: 6.1
# drivers: vpoll
# timeout: 300
. "$(dirname "$0")/../harness/lib.sh"

load_vpoll
load_kftrace
kftrace record -g vpoll_open -g vpoll_ioctl -g vpoll_poll -g vpoll_release -- vpoll-events
kftrace report >"$OUT/vpoll-graph.txt"
install -m 644 trace.kft "$OUT/vpoll-graph.kft"

assert_eq "$(sed -nE 's/.* us +\|  \} \/\* (vpoll_\w+) = .*/\1/p' "$OUT/vpoll-graph.txt" | xargs)" \
	'vpoll_open vpoll_ioctl vpoll_poll vpoll_ioctl vpoll_release' 'roots with children'
assert_match "$(kftrace report -g vpoll_open)" '\|    \w*kmalloc\w*\('
assert_match "$(kftrace report -g vpoll_ioctl)" '\|    _raw_spin_lock_irq\('
assert_match "$(kftrace report -g vpoll_poll)" '\|    __pollwait\('
assert_match "$(kftrace report -g vpoll_release)" '\|    kfree\('
