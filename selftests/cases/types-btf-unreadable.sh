# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# If BTF is damaged or too new for libbpf, the command says so once, says what to do about it, and
# goes on tracing without types.
# needs: btf
# kernels: 6.12
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# btf STRINGS WORD...: prints a BTF file that has these 32-bit words as its types, and these
# strings.
btf() {
	local size=$((4 * ($# - 1))) word

	for word in 0x1eb9f 24 0 "$size" "$size" "$(printf %b "$1" | wc -c)" "${@:2}"; do
		printf %b "$(printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) \
			$((word >> 16 & 255)) $((word >> 24)))"
	done
	printf %b "$1"
}

# with_btf COMMAND...: runs it with the directory btf mounted on /sys/kernel/btf. Its output is left
# in the files out and err.
with_btf() {
	unshare -m sh -c 'mount --bind btf /sys/kernel/btf && exec "$@"' sh "$@" >out 2>err
}

# told_once REGEX ARGUMENT...: kftrace prints this complaint about BTF once, and succeeds.
told_once() {
	with_btf kftrace "${@:2}"
	assert_match "$(<err)" "^kftrace: $1; going on without its types" "$2"
	assert_match "$(<err)" 'give DWARF with --debuginfo' "$2"
	assert_eq "$(grep -c BTF err)" 1 "$2: $(<err)"
}

# all_tell REGEX: every subcommand that looks for types complains once, although it needs those of
# both the kernel and a module.
all_tell() {
	told_once "$1" record -l vfs_read -l fx_a -- cat /proc/version
	assert_match "$(kftrace report)" 'vfs_read\(arg1=0x'
	told_once "$1" list vfs_read fx_a
	assert_eq "$(sort out | xargs)" 'fx_a [fixture] vfs_read'
	told_once "$1" start -l vfs_read
	cat /proc/version
	kftrace stop
	told_once "$1" dump
	assert_match "$(<out)" 'vfs_read\(arg1=0x'
	kftrace reset
}

load_fixture fixture
load_kftrace
mkdir btf
int=(1 $((1 << 24)) 4 $((1 << 24 | 32)))

# Start with valid BTF: the kernel's has only "int", and the module's adds "int fx_a(int x)".
btf '\0int\0' "${int[@]}" >btf/vmlinux
btf 'fx_a\0x\0' 0 $((13 << 24 | 1)) 1 10 1 5 $((12 << 24)) 2 >btf/fixture
with_btf kftrace list fx_a
assert_eq "$(<out)$(<err)" $'fx_a [fixture]\tint fx_a(int x)'

cp btf/fixture sound
btf 'fx_a\0x\0' 0 $((21 << 24)) 0 >btf/fixture
with_btf kftrace list fx_a
assert_eq "$(<out)" 'fx_a [fixture]'
assert_match "$(<err)" 'too old for the BTF of fixture, which has types of kind LOC_PROTO'
mv sound btf/fixture

too_new='libbpf [0-9]+\.[0-9.]+ is too old for the BTF of the kernel, which has types of kind LOC_PROTO'
btf '\0int\0' "${int[@]}" 0 $((21 << 24)) 0 >btf/vmlinux
with_btf kftrace doctor
assert_match "$(<out)" "^warn +btf +$too_new"
assert_match "$(<out)" "cure: .*newer libbpf.*'make static'.*--debuginfo"
all_tell "$too_new"

btf '\0int\0' "${int[@]}" 0 0 0 >btf/vmlinux
with_btf kftrace doctor
assert_match "$(<out)" '^warn +btf +the BTF of the kernel is damaged'
assert_no_match "$(<out)" libbpf
all_tell 'the BTF of the kernel is damaged'
