# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace dump --raw" prints the same text as the module's trace file, and with --json the same
# events.
. "$(dirname "$0")/../fixtures/fixture.sh"

same_as_trace() {
	events >want
	kftrace dump --raw --no-fold >dumped
	events dumped >got
	assert_same got want "$1"
}

trace_fixture 'fx_[abc] fx_leaf *_work:mod:modload_one'
pin 0
fx chain 1
pin 1
fx chain 2
fx leaf 1 150
load_fixture modload_one
rmmod modload_one
printf 'a"b\033c\n' >"$KFT/marker"
put options/args 0
put options/stack 0
fx chain 3
same_as_trace 'a mixed trace'
assert_match "$(<got)" ' one_work\(.* <-one_init$'

kftrace dump --raw --json >json
assert_eq "$(jq -r 'select(.type == "header").kernel' json)" "$(uname -r)"
assert_eq "$(jq -r 'select(.type == "entry").func' json | xargs)" "$(calls want)"
assert_eq "$(jq -s '.[1:] | map(.ts) | . == sort and .[0] == 0' json)" true 'time order'
assert_eq "$(jq -r 'select(.func == "fx_a") | .cpu, .module, .pid, .args.arg1' json | xargs)" \
	"0 fixture $$ 0x1 1 fixture $$ 0x2 1 fixture $$ null"
assert_eq "$(jq -r 'select(.func == "fx_c" and .cpu == 0).stack[:3][].func' json | xargs)" \
	'fx_c fx_b fx_a'
assert_eq "$(jq -r 'select(.type == "marker").text' json)" $'a"b\ec'
assert_le "$(($(date +%s) - $(date -d "$(jq -r '.start_wall // empty' json)" +%s)))" 100 age

put buffer_size_kb 16
for overwrite in 1 0; do
	put options/overwrite "$overwrite"
	clear_trace
	fx leaf 3000
	same_as_trace "overwrite $overwrite"
	assert_match "$(<got)" '^CPU:1 \[LOST'
	assert_eq "$(kftrace dump --json | jq -s '.[1:] | map(.count // 1) | add')" 3000
done
