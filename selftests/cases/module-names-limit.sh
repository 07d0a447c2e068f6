# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Past 32 MiB of unloaded modules' names, the oldest events show addresses, and
# never another module's names.
# kernels: 6.12
# extended: yes
. "$(dirname "$0")/../fixtures/fixture.sh"

# cycle COUNT: each leaves between 1.7 and 4 MiB.
cycle() {
	local count

	for ((count = $1; count; count--)); do
		load_fixture large_symtab
		rmmod large_symtab
	done
}

# One letter for each event, oldest first: N with a name, A with an address.
shown() {
	events | sed -E 's/.*: large_symtab_work\(.*/N/; s/.*: 0x\w+\(.*/A/' | tr -d '\n'
}

load_kftrace
put options/stack 0
put filter large_symtab_work:mod:large_symtab
cycle 8
assert_eq "$(shown)" NNNNNNNN
cycle 12
assert_match "$(shown)" '^A+N{8,}$'
assert_eq "$(shown | wc -c)" 20 events
