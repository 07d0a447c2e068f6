# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# No recording holds a password that was on a user stack, although the ring did.
# kernels: newest 6.12
# needs: stock
# after: ustack-files
# packages: zstd
. "$(dirname "$0")/../harness/lib.sh"

# unpack FILE: prints the contents of all its chunks.
unpack() {
	local at=16 size

	while size=$(od -An -tu4 -j $((at + 8)) -N 4 "$1" 2>/dev/null) && ((size)); do
		tail -c +$((at + 41)) "$1" | head -c $((size)) | zstd -dc
		at=$((at + 40 + size))
	done
}

grep -qa password-42042 "$OUT/ustack-ring.bin" || fail 'the password was not copied'
for name in record dump flight; do
	unpack "$OUT/ustack-$name.kft" >contents
	grep -qaF 'gpu::Queue::submit(int)' contents || fail "$name has no names"
	grep -qa 'end_ns' contents || fail "$name was not unpacked to its end"
	assert_fails grep -a password- contents
done
