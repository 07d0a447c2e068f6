# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016 # $retval and $argN are kftrace's
# --link joins each command to its own completion, by keys of different types, though one call
# completes them all. A link that cannot work is refused.
# needs: gcc btf
# kernels: 6.12
. "$(dirname "$0")/../harness/lib.sh"

cat >work <<'END'
[[ -d /sys/module/link_keys ]] || insmod "$MODULES/link_keys.ko"
cd /sys/module/link_keys/parameters
for number in -3 7 100; do echo "$number" >submit; done
echo 1 >complete
END
types=(--debuginfo "$MODULES/link_keys.ko")

# joined FUNC KEY OPTION...: records, and prints each call of FUNC as REQUEST:VALUE.
joined() {
	kftrace record -b 256 "${@:3}" -- bash -e work
	kftrace report --json | jq -r "select(.type == \"entry\" and (.func | startswith(\"$1\"))) |
				       \"\(.request):\(.args$2)\"" | xargs
}

# refused REGEX OPTION...
refused() {
	assert_fails kftrace start "${types[@]}" "${@:2}" 2>err
	assert_match "$(<err)" "$1"
	assert_eq "$(<"$KFT/filter")" ''
}

load_kftrace
wanted='3:100 2:7 1:-3'

# The module is not loaded yet, the key is an s8 on the left and an s64 on the right, and the left
# function is traced without a -l.
assert_eq "$(joined keys_complete .number "${types[@]}" \
	--link 'keys_submit:command->number => keys_complete:number')" "$wanted"
root=(-g keys_request -l :mod:link_keys)
assert_eq "$(joined keys_complete .number "${types[@]}" "${root[@]}" \
	--link 'keys_submit:$retval => keys_complete:$arg1 if number > 0')" '3:100 2:7'
assert_match "$(grep keys_cloned /proc/kallsyms)" 'keys_cloned\.'
assert_eq "$(joined keys_cloned .number "${types[@]}" "${root[@]}" \
	--link 'keys_request:$arg1 => keys_cloned:$arg2')" "$wanted"
assert_eq "$(joined keys_done '["command->number"]' "${types[@]}" "${root[@]}" \
	--arg 'keys_done:command->number' --link 'keys_submit:command => call command->done')" "$wanted"

# A file's link needs no types either, and one for another kernel is passed over.
mount -t tmpfs none /sys/kernel/btf
trap 'umount /sys/kernel/btf' EXIT
printf '\xef\xbb\xbf%s\r\n%s' 'gone no_such_function:$arg1 => keys_done:$arg1' \
	'keys device keys_submit:(short)$retval => keys_complete:(int)$arg1' >links
assert_eq "$(joined keys_complete .arg1 "${root[@]}" --link-file links 2>err)" '3:0x2 2:0x1 1:0x0'
assert_match "$(<err)" "links:1: link is left out: no function matches 'no_such_function'"
assert_eq "$(kftrace report --json | jq -r 'select(.type == "handoff").via' | xargs)" 'link link link'

refused 'no member .numbre.*number' --link 'keys_submit:command->numbre => keys_complete:number'
refused 'no number or pointer' --link 'keys_submit:*command => keys_complete:number'
refused "no function matches 'keys_gone'" --link 'keys_submit:command => keys_gone:$arg1'
refused 'only the left' --link 'keys_submit:command => keys_request:$retval'
refused 'returns nothing' --link 'keys_done:$retval => keys_request:number'
refused 'expected FUNCTION:EXPRESSION =>' --link keys_submit:command
echo -e '\n\nkeys_submit => keys_done' >links
refused '^kftrace: links:3: ' -l keys_submit --link-file links
types=()
refused 'keys_cloned\..*changed its parameters' --link 'keys_request:$arg1 => keys_cloned:$arg2'

# A new trace keeps the functions of the last one, but not its links.
kftrace start --link 'keys_submit:$arg1 => keys_done:$arg1'
assert_match "$(<"$KFT/filter")" '^\+link keys_submit '
kftrace start --graph
assert_eq "$(<"$KFT/filter")" keys_submit:mod:link_keys
kftrace start --log
assert_exits 1 'nothing to trace' kftrace start --stack
kftrace doctor >out
assert_match "$(<out)" '^ok +follow +every kind'
assert_match "$(<out)" '^ok +links +each link'

mkdir -p /etc/kftrace
trap 'rm -r /etc/kftrace; umount /sys/kernel/btf' EXIT
printf '%s\n' 'gone keys_submit:$arg1 => no_such_function:$arg1' '!block' \
	'mine keys_submit:$arg1 => keys_done:$arg1' >/etc/kftrace/links
assert_match "$(kftrace doctor)" '^warn +links +--follow leaves out gone,'
kftrace start -l keys_submit --follow
assert_match "$(<"$KFT/filter")" '^\+link mine '
assert_no_match "$(<"$KFT/filter")" '^\+link (gone|block) '
