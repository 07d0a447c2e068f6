# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Records graphs of all nvidia-uvm for run-readers: two of about a million events, one four times as
# long, and one by trace-cmd. The second argument is the directory that trace-cmd is unpacked in.
# drivers: uvm
. "$(dirname "$0")/guest.sh"

RUNS=8

# record NAME RUNS
record() {
	kftrace record -o "$1.kft" --graph -l "$DRIVER" --debuginfo "$MODULES/nvidia-uvm.ko" -F \
		-- ./workload "$2" 2>messages
	assert_match "$(<messages)" ' 0 lost$'
	install -m 644 "$1.kft" "$RESULTS"
}

cat >workload <<'EOT'
#!/bin/bash
for ((run = 0; run < $1; run++)); do
	uvm-touch
done
uvm-touch overlap
EOT
chmod +x workload

load_uvm
uvm-touch
load_stub
load_kftrace
record good "$RUNS"
record short "$RUNS"
record long $((4 * RUNS))
rmmod kftrace

trace_cmd "$2" record -o short.dat -l "$DRIVER" -p function_graph -b 65536 ./workload "$RUNS" \
	>messages 2>&1
install -m 644 short.dat "$RESULTS"
