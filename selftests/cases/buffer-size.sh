# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# buffer_size_kb is rounded up to whole blocks and limits what each CPU's ring holds. Changing it
# clears the ring.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
put options/stack 0
pin 0
assert_eq "$(<"$KFT/buffer_size_kb")" 8192

for sizes in '1 16' '17 24' '64 64'; do
	read -r asked given <<<"$sizes"
	put buffer_size_kb "$asked"
	assert_eq "$(<"$KFT/buffer_size_kb")" "$given"
	assert_eq "$(events)" '' "after resizing to $asked"
	fx leaf 5000
	held=$(wc -c <"$KFT/per_cpu/cpu0/snapshot")
	assert_le "$held" $((given * 1024))
	assert_ge "$held" $(((given - 8) * 1024))
done

# A size that is larger than the machine's memory is refused, and the ring keeps its size and its
# events.
before=$(events)
assert_fails put buffer_size_kb 1000000000
assert_eq "$(<"$KFT/buffer_size_kb")" 64
assert_eq "$(events)" "$before"
