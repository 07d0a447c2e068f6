# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A file is shown as its path and a device as its name. A program's string whose page is missing at
# entry is read at return.
# needs: btf
# kernels: 6.12 newest
. "$(dirname "$0")/../fixtures/typed.sh"

load_kftrace
long=$(printf 'd%.0s' {1..200})
deep=$(printf 'x/%.0s' {1..70})
mkdir outer
mount -t tmpfs none outer
trap 'umount -R "$SCRATCH/outer"' EXIT
mkdir -p outer/{inner,a/b} "outer/$long/$long" "outer/$deep"
mount --bind outer/a outer/inner
touch outer/a/b/file "outer/$long/$long/file" "outer/${deep}file" $'outer/say "hi"\n'

# Only these reads have 77 bytes.
read_all() {
	local file

	for file; do
		dd if="$file" bs=77 count=1 status=none >/dev/null
	done
	echo | dd bs=77 count=1 status=none >/dev/null
}
kftrace record --if 'vfs_read:count == 77' --arg 'vfs_read:path(file)' \
	--arg 'vfs_read:path(file->f_path.dentry)' -F -- \
	bash -c "$(declare -f read_all)"'; read_all "$@"' - outer/inner/b/file /dev/null \
	$'outer/say "hi"\n' "outer/$long/$long/file" "outer/${deep}file"
kftrace report --json | jq -c 'select(.type == "entry").args |
	.["path(file)", "path(file->f_path.dentry)"]' >got
cut=...${long:0:47}/$long/file
printf '"%s"\n' "$SCRATCH/outer/inner/b/file" /a/b/file /dev/null /null \
	"$SCRATCH"'/outer/say \"hi\"\n' '/say \"hi\"\n' "$cut" "$cut" \
	".../${deep:0:128}file" ".../${deep:0:128}file" pipefs: pipefs: >want
assert_same got want

kftrace record --if 'vfs_open:path(path) ~ "*/b/f*"' --arg 'vfs_open:path(path)' \
	--arg 'dev_attr_show:dev_name(container_of(kobj, struct device, kobj))' -F -- \
	cat outer/a/b/file /dev/null /sys/class/mem/null/dev
kftrace report --json >json
assert_eq "$(each entry '.args | to_entries | last.value')" "\"$SCRATCH/outer/a/b/file\" \"null\""

printf '/dev/zero\0' >name
kftrace record --graph -l do_sys_openat2 -F -- open-mapped name
kftrace report --json >json
assert_eq "$(each entry .args.filename | grep -o '"name".*')" '"name" "<fault>"'
assert_eq "$(each exit '.out // empty')" '{"filename":"/dev/zero"}'
