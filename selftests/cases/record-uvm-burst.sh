# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With its default settings, "kftrace record" loses no call of nvidia-uvm's built-in tests. They
# fill the ring several times over, from kernel threads that seldom give up their CPU.
# needs: uvm
# kernels: 6.1
# drivers: uvm
# timeout: 600
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

load_uvm uvm_enable_builtin_tests=1
load_kftrace
kftrace record -l :mod:nvidia_uvm -- uvm-touch tests 2>err
cat err
assert_match "$(<err)" ' 0 lost$'
assert_ge "$(awk '$2 == "wrote" { print $3 }' err)" 3200000 events
