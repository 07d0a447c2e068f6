# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace record" writes its file through a symbolic link, and does not wait for a FIFO that has no
# reader. It leaves "-h" to the recorded command, and "kftrace stop" cannot interrupt it. It
# restores the tasks file even if a task in it has exited meanwhile.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

load_fixture fixture
load_kftrace buffer_size_kb=256
record() { kftrace record -b 256 -l fx_a "$@"; }

echo earlier >real.kft
ln -s real.kft link.kft
record -o link.kft -- true
assert_eq "$(readlink link.kft) $(<real.kft.old)" 'real.kft earlier'
kftrace report -i real.kft >/dev/null

mkfifo unread
assert_fails record -o unread -- true

assert_match "$(record df -h /)" 'Size' "the command's own -h"

assert_fails record -- kftrace stop 2>err
assert_match "$(<err)" 'another kftrace \(pid [0-9]+\) is recording'

sleep 100 &
gone=$!
kftrace start -P "$gone" -l fx_b
record -- bash -c "kill $gone; while [[ -e /proc/$gone ]]; do sleep 0.1; done" 2>err &
wait $!
assert_match "$(<err)" 'were being traced already'
assert_eq "$(<"$KFT/tasks")" "pid $gone (exited)"
assert_eq "$(<"$KFT/tracing_on")" 1
