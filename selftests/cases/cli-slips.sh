# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A mistyped module is caught before the run, the largest -b that an error states is accepted, and
# dump takes the times that it has printed.
# needs: nvme
# kernels: 6.12
. "$(dirname "$0")/../fixtures/fixture.sh"

export KFTRACE_MODULE=$MODULES/kftrace.ko
load_fixture fixture
assert_exits 2 "no module 'Fixture' .* did you mean fixture\\?" \
	kftrace record -l :mod:Fixture -- touch ran
assert_fails test -e ran
assert_exits 2 'did you mean fixture\?' kftrace start --if 'fx_a:mod:FIXTURE:x > 1'
assert_exits 2 'did you mean nvme\?' kftrace top -l ':mod:NVME.ko'
assert_exits 2 'did you mean values\?' kftrace record -l :mod:Values -- insmod "$MODULES/values.ko"

# These may all be loaded later.
kftrace start -l :mod:fixture.ko -l :mod:nvme -l :mod:values -l :mod:fixtrue 2>err || fail "$(<err)"
assert_eq "$(grep -c 'waits for its module' err)" 3
assert_eq "$(grep 'did you mean' err)" \
	"kftrace: waiting for a module 'fixtrue', which is not installed; did you mean fixture?"

pin 0
for number in 1 2 3; do
	fx spin 5
	fx chain "$number"
done
time=$(kftrace dump --raw -l fx_c | awk '/fx_c\(0x2/ { print $4 }')
assert_eq "$(kftrace dump --raw -l fx_c --from "$time" --to "$time" | first_arguments -)" 0x2
assert_exits 1 'after the end of the trace' kftrace dump --from 1000s

assert_exits 2 'from 1 to [0-9]+$' kftrace start -b 4194305
largest=$(sed -n 's/.* from 1 to //p' err)
kftrace start -b "$largest"
assert_eq "$(<"$KFT/buffer_size_kb")" "$largest"
kftrace start -b 64
assert_exits 1 'up to [0-9]+ fit now' kftrace start -b $((largest * 3 / 2))
fits=$(sed -n 's/.*up to \([0-9]*\) fit now/\1/p' err)
kftrace start -b "$fits"
assert_eq "$(<"$KFT/buffer_size_kb")" "$fits"
