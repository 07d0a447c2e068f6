# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # $retval is not for the shell
# A reader's --if, -n and --max-graph-depth give the calls that the same options give at capture.
# "top --by" counts calls by the same values.
# kernels: 6.12
. "$(dirname "$0")/../fixtures/typed.sh"

workload=(bash -c "$(declare -f submit); submit -2 3 7 64 -9")
types=(--debuginfo "$MODULES/typed.ko")
values=(--arg 'ty_submit:*item' --arg 'ty_submit:item->owner->name' --out 'ty_submit:*cookie'
	--arg 'ty_submit:item->nobody->id')

calls() {
	kftrace report --json "$@" |
		jq -c 'select(.func) | [.type, .func, .depth, .args.number, .retval]'
}

# same ROOT COUNT OPTION...: both ways give the same events, of which COUNT are entries.
same() {
	kftrace record "${types[@]}" -g "$1" -l :mod:typed "${@:3}" -- "${workload[@]}" 2>/dev/null
	calls >captured
	calls -i "$1.kft" "${@:3}" >selected
	assert_same selected captured "${*:3}"
	assert_eq "$(grep -c '"entry"' selected)" "$2" "${*:3}"
}

# top_by OPTION...: prints each value with its number of calls.
top_by() {
	kftrace top "${types[@]}" --json "$@" -- "${workload[@]}" |
		jq -sc 'group_by(.value) | map([.[0].value, (map(.calls) | add)])'
}

load_typed
for root in ty_write ty_submit; do
	kftrace record "${types[@]}" -o "$root.kft" -g "$root" -l :mod:typed "${values[@]}" \
		-- "${workload[@]}"
done

same ty_submit 10 --if 'ty_submit:number < 0'
same ty_submit 5 --if 'ty_submit:number > item->mode && !(number & 0x40)'
same ty_submit 10 --if 'ty_submit:(u32)number + 1 > 100 || item->state == TY_BUSY'
same ty_submit 5 --if 'ty_submit:item->bias + number == 0 && item->step == ty_step'
same ty_submit 10 --if 'ty_submit:text ~ "-*"' --if 'ty_submit:item->label == "first"'
same ty_submit 5 --if 'ty_submit:item->owner->name != "bob" && text[1] == 0x34'
same ty_submit 5 --if 'ty_submit:item->nobody->id == 0 || !(item->nobody->id) && number == 3'
same ty_submit 17 --if 'ty_step:number > 5' --if 'ty_many:j > 0'
same ty_write 27 --if 'ty_submit:number < 0'
same ty_write 20 -n ty_submit -n ty_large
same ty_write 10 --max-graph-depth 2
same ty_write 16 --max-graph-depth 2 --if 'ty_submit:number >= item->ports[0] - 20 || number == -2' \
	-n ty_pair

# No capture can test these.
kftrace report -i ty_submit.kft --json --if 'ty_submit:$retval == -EINVAL && *cookie > 995' >json
assert_eq "$(each entry 'select(.func == "ty_step").args.number')" -2
assert_exits 1 "record --arg 'ty_submit:item->owner->id'" \
	kftrace report -i ty_submit.kft --if 'ty_submit:number && item->owner->id == 4242'

kftrace start "${types[@]}" -g ty_submit -l ty_step
"${workload[@]}"
TMPDIR=/nonexistent kftrace dump "${types[@]}" --json --if 'ty_submit:$retval < 0' >json
assert_eq "$(each entry .args.number)" '-2 -2 -9 -9'
# The module still has the layout of '*item' from the recordings above.
assert_exits 1 "record --arg 'ty_submit:item->mode'" \
	kftrace dump "${types[@]}" --if 'ty_submit:item->mode == 5'
assert_exits 1 'a trace is using them' kftrace top --by ty_step:arg1
kftrace reset

assert_eq "$(top_by --by 'ty_submit:$retval')" '[[-22,2],[0,3]]'
assert_eq "$(top_by --by 'ty_submit:item->owner->name' --if 'ty_submit:number > 0')" '[["alice",3]]'
assert_eq "$(top_by -l ty_step --by caller)" '[["ty_submit",5]]'
assert_eq "$(kft_stat events) $(<"$KFT/filter")" '0 '
