# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "record --nvtx" turns every form of NVTX range and mark into markers, and says if none came.
# needs: uvm
# kernels: 6.12
# drivers: nvtx
. "$(dirname "$0")/../fixtures/nvtx.sh"

record() {
	kftrace record -l do_sysinfo --nvtx -o "$@"
}

install_nvtx
load_kftrace
record all.kft -- nvtx-calls forms version2 mistakes crossing children 2>err
assert_no_match "$(<err)" NVTX
assert_markers all.kft "${FORMS[@]}" {B,E}'|once' '(unnamed)'{,} '(unknown string)' \
	'B|handed over' 'B|stays' 'E|handed over' 'E|stays' 'B|twin' 'B|twin' 'end of twin' 'E|twin' \
	'B|parent' {B,E}'|forked' {B,E}'|closed' {B,E}'|step' 'E|parent'
assert_eq "$(wc -c <decoy)" 0 'the file that took the numbers of the closed descriptors'

record names.kft -- nvtx-calls names
markers names.kft | sed -E 's/x(é){490}\.\.\.[0-9a-f]{8}"/LONG"/' | paste -sd ' ' >found
assert_eq "$(<found)" '"B|(unnamed)" "E|(unnamed)" "B|E|x" "E|E|x"'\
' "B|\n" "E|\n" " B|x" " S|x|5" "é€😀�" "B|LONG" "E|LONG" "B|LONG" "E|LONG"'
assert_eq "$(markers names.kft | tail -n 4 | cut -c 3- | uniq -c | awk '{ print $1 }' | xargs)" '2 2' \
	'two long names that differ only at their ends'

record threads.kft -- nvtx-calls threads
kftrace profile -i threads.kft --iterations round --json >rounds 2>err
assert_eq "$(<err)" ''
assert_eq "$(jq -sc 'map(select(.number)) | group_by(.tid) | map(length)' rounds)" '[50,50,50,50]'

chmod 777 .
rm decoy
record user.kft --user nobody -- nvtx-calls children
assert_markers user.kft 'B|parent' {B,E}'|forked' {B,E}'|closed' {B,E}'|step' 'E|parent'
assert_eq "$(stat -c '%U %s' decoy)" 'nobody 0'

# The ranges of nsys's own programs are left out. A directory's name does not make a program one.
install -Dt target-linux-x64 /opt/nvtx/nvtx-calls
record mine.kft -- target-linux-x64/nvtx-calls step
assert_markers mine.kft {B,E}'|step'
touch target-linux-x64/nsys
record theirs.kft -- target-linux-x64/nvtx-calls step
assert_markers theirs.kft

record none.kft -- true 2>err
assert_match "$(<err)" '^kftrace: --nvtx: no NVTX range or mark arrived$'
kftrace record -l do_sysinfo -o off.kft -- nvtx-calls step
assert_markers off.kft

# A process that cannot write its markers, or cannot pass its calls on, says so.
record lost.kft -- setpriv --reuid 65534 nvtx-calls mistakes 2>err
assert_eq "$(grep -c "'nvtx-calls' .* loses NVTX ranges and marks.*: Permission denied" err)" 1
NVTX_INJECTION64_PATH=/missing.so record alone.kft -- nvtx-calls step 2>err
assert_match "$(<err)" 'cannot pass NVTX calls on to /missing.so: '
assert_markers alone.kft {B,E}'|step'

# The library is found beside the command, as in a build tree.
mkdir tree
cp /usr/local/bin/kftrace tree
assert_exits 1 'needs libkftrace-nvtx.so, which is neither in .*/tree nor' \
	tree/kftrace record -l do_sysinfo --nvtx -- touch ran
[[ ! -e ran && ! -e trace.kft ]] || fail 'the command ran without the library'
cp /usr/local/lib/kftrace/libkftrace-nvtx.so tree
tree/kftrace record -l do_sysinfo --nvtx -- nvtx-calls step
assert_markers trace.kft {B,E}'|step'
chmod 700 tree
assert_exits 1 "user cannot read .*/tree/libkftrace-nvtx.so: Permission denied" \
	tree/kftrace record -l do_sysinfo --nvtx --user nobody -- echo ran

assert_exits 2 '--nvtx applies to the command, and there is none' kftrace record -l do_sysinfo --nvtx
kftrace record -l do_sysinfo --n --u -- true
kftrace record -l do_sysinfo --us -- true
