# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tracepoints and log lines stand under the calls that made them, keep to the roots and the tasks,
# and survive their module. ftrace's own user of the same tracepoint gets what it would without us.
. "$(dirname "$0")/../harness/lib.sh"

say() {
	printf %s "$1" >"$(echo /sys/module/hits_*/parameters/say)"
}

# The tracepoints' numbers and the log's lines in the file json, each with the call that it is in.
placed() {
	jq -rs '(map(select(.type == "entry") | { (.call | tostring): .func }) | add) as $func |
		.[] | select(.type == "event" or .type == "log") |
		"\(.fields.number // .text) \($func[.call | tostring] // "-") \(.level)"' json |
		paste -sd '|'
}

load_fixture hits_int
load_kftrace
export -f say

# A line below the console's level never reaches the tracepoint "console" of an older kernel.
read -r level _ </proc/sys/kernel/printk
trap 'echo "$level" >/proc/sys/kernel/printk; echo >"$TRACEFS/set_event"' EXIT
echo 4 >/proc/sys/kernel/printk
echo >"$TRACEFS/trace"
echo hits:hit >"$TRACEFS/set_event"
kftrace record -g hits_outer -l hits_inner -e hit --log --stack -- bash -c "say $'a\e\"b'"
kftrace report --json >json
assert_eq "$(placed)" "1 hits_outer 0|2 hits_inner 0|hits: "$'a\e"b'", 100% hits_inner 0|3 hits_outer 0|hits: in an interrupt - 2"
assert_eq "$(jq -c 'select(.fields.number == 3) | [.name, .system, .fields.pair, .fields.text, .names.func, .flags[2:3]]' json)" \
	'["hit","hits",[1,1000],"after","hits_outer","."]'
assert_match "$(kftrace report)" '\|      /\* hit: number=2 func=hits_inner text=a\\x1b"b \*/$'
stacks=$(jq -r 'select(.fields.number == 2 or .type == "log") | [.stack[].func] | join(" ")' json)
assert_match "$stacks" '^(\w*trace_event_raw_event_hit )*(__traceiter_hit )?(trace_hit )?hits_inner hits_outer say '
assert_match "$stacks" 'vprintk_emit.* hits_inner hits_outer say '
assert_eq "$(grep -ao 'number=[-0-9]*' "$TRACEFS/trace" | xargs)" \
	'number=-1 number=1 number=2 number=3 number=4' "ftrace's own buffer"
assert_eq "$(<"$TRACEFS/set_event")" hits:hit
assert_eq "$(ls "$TRACEFS/instances")" ''
echo >"$TRACEFS/set_event"

# The module alone. It does not pin the tracepoint's module, and meets it again when it returns.
echo 0 >"$KFT/options/stack"
echo '+event hits:hit' >"$KFT/filter"
assert_fails echo '+event hits:miss' >>"$KFT/filter"
assert_eq "$(<"$KFT/filter")" '+event hits:hit'
say "$(printf %01000d 0)"
assert_eq "$(grep -c ': hits:hit$' "$KFT/trace")" 5
assert_match "$(<"$KFT/trace")" ' [dD].[hH].. .*: hits:hit$'
assert_eq "$(kftrace dump --json | jq -c 'select(.cut) | [.fields.number, .fields.text]')" '[2,null]'
echo >"$KFT/trace"
rmmod hits_int
load_fixture hits_int
assert_match "$(kftrace dump)" ': hit: number=0 '
echo 'comm nobody' >"$KFT/tasks"
say filtered
echo >"$KFT/tasks"

# A field has another size now, so the earlier hit must not be read by the new format.
rmmod hits_int
load_fixture hits_long
assert_eq "$(kftrace dump --json | jq -c 'select(.type == "event") | .fields | [.number, .text]' | xargs)" \
	'[null,null] [0,init]'
rmmod kftrace
assert_eq "$(ls "$TRACEFS/instances")" ''
