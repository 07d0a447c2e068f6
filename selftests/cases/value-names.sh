# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Pointers, flags, bytes and ioctl commands are shown by name, alike in a recording and in a dump,
# and even after their module has gone. JSON keeps the numbers, and has the names beside them.
# needs: btf
. "$(dirname "$0")/../harness/lib.sh"

# calls OPTION...: the calls that a verb prints, with X for each address that has no name.
calls() {
	kftrace "$@" --flat | sed -nE 's/0xffff[0-9a-f]{12}/X/g; s/.* (\w+\(.*\)) <-.*/\1/p'
}

load_kftrace
printf '\xef\xbb\xbf7 NAMED_RESET\r\n1 OTHER_RESET' >list
trace=(-l 'named_[pltsfh]*:mod:named named_ioctl:mod:named' --arg 'named_struct:*state'
	--debuginfo "$MODULES/named.ko")
cycle="insmod $MODULES/named.ko && rmmod named"
task='&init_task'
grep -q ' init_task$' /proc/kallsyms || task=X
cat >want <<END
named_pointer(pointer=noop_llseek)
named_pointer(pointer=$task)
named_pointer(pointer=X)
named_pointer(pointer=&named_state+0x18)
named_pointer(pointer=&named_early)
named_pointer(pointer=X)
named_local(percpu=X)
named_token(token=X)
named_struct(state=&named_state, *state={serial=N, hooks=[NULL, named_done], ops=&named_ops, address=0x[de ad 00 10]})
named_flags(gfp=GFP_KERNEL|__GFP_ZERO, access=ACCESS_READ|ACCESS_MAP|0x40, stage=6)
named_ioctl(cmd=NAMED_RESET)
named_helper(cmd=7)
named_ioctl(cmd=_IO('n', 0x1))
named_helper(cmd=0x6e01)
named_ioctl(cmd=_IOW('k', 0x4, 4))
named_helper(cmd=0x40046b04)
named_pointer(pointer=X)
END
cat want want >twice
shown() {
	calls "$@" | sed -E 's/serial=-[0-9]+/serial=N/; s/percpu=0x\w+/percpu=X/'
}

# The module that comes in between is likely to get the same addresses.
kftrace record --graph --header list "${trace[@]}" -- \
	sh -c "$cycle && insmod $MODULES/values.ko && $cycle && rmmod values"
shown report >got
assert_same got twice 'the recording'
assert_match "$(kftrace report)" 'named_pointer\(pointer=&named_early\); /\* = &named_early \*/'
assert_no_match "$(kftrace report --raw)" '&|GFP|_IO|RESET'
kftrace report --json >json
first() {
	jq -cn "first(inputs | select(.type == \"$1\" and .func == \"$2\")) | $3" json
}
assert_eq "$(first entry named_struct '[.args["*state"].address, .names]')" \
	'[[222,173,0,16],{"state":"&named_state","*state.hooks[1]":"named_done","*state.ops":"&named_ops"}]'
assert_eq "$(first entry named_ioctl '[.args, .names]')" '[{"cmd":7},{"cmd":"NAMED_RESET"}]'
assert_eq "$(first entry named_helper 'has("names")')" false
assert_eq "$(first exit named_pointer '[.retval, .exit_names]')" \
	"[\"0x$(awk '$3 == "noop_llseek" { print $1 }' /proc/kallsyms)\",{\"retval\":\"noop_llseek\"}]"

kftrace start "${trace[@]}"
sh -c "$cycle"
shown dump --header list --debuginfo "$MODULES/named.ko" >got
assert_same got want 'the dump'
kftrace dump -o dump.kft --header list --debuginfo "$MODULES/named.ko"
kftrace reset
shown report dump.kft >got
assert_same got want 'the saved dump'

kftrace record -F -l security_file_ioctl -l '__*_sys_ioctl' -- stty -F /dev/console size
assert_match "$(calls report)" '^security_file_ioctl\(.*cmd=TIOCGWINSZ, '

echo '#define MY_IOCTL_RESET 1' >my.h
assert_exits 1 'needs a C compiler' kftrace record --header my.h -l vfs_read -- touch ran
[[ ! -e ran ]] || fail 'the command ran'
