# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An ordinary user cannot open any file or parameter of the module, even if debugfs itself is open
# to all. Nor can they open a recording, whatever the umask was.
# kernels: 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

# opened FILE...: prints those files that the user "nobody" can open, for reading or for writing.
opened() {
	# shellcheck disable=SC2016 # for the other shell
	setpriv --reuid 65534 --regid 65534 --clear-groups bash -c 'for file; do
		[[ -e $file ]] || echo "cannot see $file"
		if true <"$file" || true >>"$file"; then echo "$file"; fi
	done' - "$@" 2>/dev/null
}

debugfs=${KFT%/*}
mode=$(stat -c %a "$debugfs")
trap 'chmod "$mode" "$debugfs"' EXIT
chmod 755 "$debugfs" .
load_fixture fixture
load_kftrace buffer_size_kb=64 filter=fx_a
fx chain 1

mapfile -t files < <(find "$KFT" /sys/module/kftrace/parameters -type f)
assert_ge "${#files[@]}" 30 files
assert_eq "$(opened "${files[@]}")" ''

umask 0
touch earlier.kft
assert_eq "$(opened earlier.kft)" earlier.kft 'a file that is open to all'
kftrace dump -o dumped.kft
kftrace record -b 64 -l fx_a -o earlier.kft -- true
kftrace export dumped.kft -o exported.json
assert_eq "$(stat -c %a dumped.kft earlier.kft exported.json | xargs)" '600 600 600'
assert_eq "$(opened dumped.kft earlier.kft exported.json)" ''
