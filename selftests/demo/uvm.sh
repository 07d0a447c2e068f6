# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "make demo DRIVER=uvm": NVIDIA's driver serving faults on managed memory.
# parts: kmod programs
# needs: uvm
# drivers: uvm
. "$(dirname "$0")/show.sh"

load_uvm
show 'insmod kftrace.ko'
show "cd $KFT"
show 'echo 16384 > buffer_size_kb'
show "echo ':mod:nvidia_uvm' > filter"
show 'wc -l functions'
show uvm-touch
show 'head -n 3 stats'
show "grep -m 1 -A 45 ': uvm_va_space_cpu_fault_managed(' trace"
show "grep -oP ': \\K[\\w.]+(?=\\()' trace | sort | uniq -c | sort -rn | sed 10q"
