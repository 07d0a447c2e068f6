# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace record" loses nothing of a burst of calls at its default settings. With a tiny ring, it
# counts and explains every loss. When all functions are traced, it leaves out its own calls, which
# would otherwise make ever more events.
# needs: btf
# kernels: 6.1
# timeout: 300
. "$(dirname "$0")/../fixtures/fixture.sh"

load_fixture fixture
load_kftrace
kftrace record -l fx_leaf -- sh -c 'echo leaf 3300000 >/proc/fixture' 2>err
cat err
assert_match "$(<err)" 'wrote 3300000 events .* 0 lost'

kftrace record -b 16 -l fx_leaf -- sh -c 'echo leaf 30000 >/proc/fixture' 2>err
assert_match "$(<err)" 'events lost \(ring full\); try -b '
assert_match "$(<err)" '-n fx_leaf \(100% '
assert_eq "$(kftrace report --json | awk -F '"count":' 'NR > 1 { sum += NF > 1 ? $2 : 1 }
	END { print sum }')" 30000 'events and losses'

kftrace record -l '*' -- sleep 1 2>err
assert_match "$(<err)" 'over 8192 functions are traced'
assert_eq "$(kftrace report --comm kftrace -l vfs_read | events -)" '' "the recorder's reads"
assert_match "$(kftrace report --comm sleep -l do_nanosleep)" ' do_nanosleep\('
