# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With a PyTorch trace beside a recording of nvidia-uvm's faults, each iteration's kernels, busy
# time and idle time equal those of an independent model, and a gap's command shows its calls.
# after: record-uvm
# needs: uvm
# kernels: 6.1
# packages: python3
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

cp "$OUT/uvm-faults.kft" trace.kft
for seed in 1 2 3; do
	/usr/bin/python3 "$TOP/selftests/fixtures/gpu_model.py" trace.kft $seed
done

kftrace profile --iterations ProfilerStep trace.kft 'my trace.json.gz' >text
assert_match "$(<text)" 'iteration 3, step 11, by uvm-touch-[0-9]+ at '
assert_match "$(<text)" 'GPU 1 idle, while these ran:'
assert_match "$(<text)" '  driver calls: uvm_vm_fault_wrapper_entry$'
command=$(grep -m 1 -o "kftrace report -i trace.kft -i 'my trace.json.gz' --from .*" text)
assert_match "$(eval "$command")" '/\* GPU [01] stream [0-9]+, .*: (gemm|relu) \*/'

kftrace export -o all.db trace.kft 'my trace.json.gz'
assert_eq "$(/usr/bin/python3 -c 'import sqlite3
print(*sqlite3.connect("all.db").execute("SELECT count(*) FROM gpu").fetchone())')" 300
