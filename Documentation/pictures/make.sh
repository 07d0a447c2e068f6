#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make.sh [RECORDING]: draws the manual's pictures, by default from a new
# recording of nvidia-uvm's faults in a guest. The timeline is always from a new recording.
# shellcheck source-path=SCRIPTDIR/../../selftests/harness

. "$(dirname "$0")/../../selftests/harness/common.sh"
. "$HARNESS/apt.sh"

recording=${1:-$WORK/runs/latest/6.1/out/uvm-faults.kft}
pictures=$TOP/Documentation/pictures
need graphviz chromium jq
make -s -C "$TOP" cli
(($#)) || "$SELFTESTS/run" -k 6.1 record-uvm

"$TOP/userspace/kftrace" export --format flame -i "$recording" \
	--title '24 CPU faults in nvidia-uvm, under emulation' >"$pictures/flame.svg"
"$TOP/userspace/kftrace" graph --format svg -i "$recording" \
	--root uvm_va_block_service_finish --depth 3 >"$pictures/calls.svg"

# The timeline shows the quickest read that slept for a third of its time.
"$SELFTESTS/run" -k 6.12 --exec "$pictures/request.sh"
cd "$WORK/runs/latest/6.12/out"
request=$("$TOP/userspace/kftrace" report --json reads.kft | jq -s 'map(select(
	.type == "exit" and .depth == 0 and .time.sleeping_ns > .duration_ns / 3)) |
	min_by(.duration_ns).request')
"$TOP/userspace/kftrace" export --request "$request" -o request.pftrace reads.kft
"$SELFTESTS/browser/run" perfetto_picture
cp request.png "$pictures"
