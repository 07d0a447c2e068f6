# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace keeps up to 32 MiB of the function names of unloaded modules. Beyond that, the oldest
# events show addresses, and never the names of another module.
# kernels: 6.12
# extended: yes
. "$(dirname "$0")/../fixtures/fixture.sh"

# cycle COUNT: loads and unloads the module that often. Each time, kftrace keeps 1.7 to 4 MiB of
# names.
cycle() {
	local count

	for ((count = $1; count; count--)); do
		load_fixture large_symtab
		rmmod large_symtab
	done
}

# Prints a letter for each event, oldest first: N if it shows a name, and A if it shows an address.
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
