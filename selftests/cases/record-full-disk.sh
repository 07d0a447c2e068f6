# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When the disk fills up, "kftrace record" says so, fails, and restores the settings. The file can
# be read up to where it was cut off. If there is no room from the start, the earlier recording is
# kept.
# kernels: 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

# runs_out COMMAND: recording that shell command fails for lack of space, and leaves the settings as
# they were.
runs_out() {
	local status=0

	kftrace record -b 256 -F -l fx_leaf -o disk/trace.kft -- sh -c "$1" 2>err || status=$?
	cat err
	assert_eq "$status" 1 status
	assert_match "$(<err)" 'cannot write disk/trace.kft: No space left on device'
	assert_eq "$(control_files)" "$before" settings
	assert_eq "$(echo disk/trace*)" disk/trace.kft
}

load_fixture fixture
load_kftrace buffer_size_kb=64
put notrace fx_c
put max_graph_depth 3
before=$(control_files)
mkdir disk
mount -t tmpfs -o size=64k tmpfs disk
trap 'umount disk' EXIT

# The first calls reach the disk, something else takes the rest of it, and more calls follow.
runs_out 'echo leaf 100 >/proc/fixture
	until kftrace report disk/trace.kft 2>/dev/null | grep -q fx_leaf; do sleep 0.2; done
	cat /dev/zero >disk/filler 2>/dev/null
	echo leaf 20000 >/proc/fixture'
assert_match "$(<err)" 'what it holds can be read'
kftrace report --raw disk/trace.kft >out 2>err
assert_match "$(<err)" 'trace.kft is cut off'
assert_no_match "$(<err)" damaged
assert_ge "$(grep -c ' fx_leaf(' out)" 100 'calls before the cut'

cp disk/trace.kft kept
runs_out 'touch ran'
assert_match "$(<err)" 'it is left as it was'
assert_same disk/trace.kft kept
[[ ! -e ran ]] || fail 'the command ran with nowhere to record it'
