# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016 # $arg1 is the module's
# A fetch never reads a device's memory, however that is mapped, and shows <io> in place of the
# value. Reading the card's register ICR would clear it, which is how the case can tell.
# kernels: newest arm64
# timeout: 300
# devices: e1000e
# append: nox2apic earlycon
. "$(dirname "$0")/../fixtures/fixture.sh"

assert_untouched() {
	assert_eq "$(</proc/mmio_icr)" 0x14 "the causes in ICR after $1"
}

# fetches FETCH WANTED COMMAND...: the fetch gives WANTED, and does not touch the card, when COMMAND
# calls mmio_poll() or fx_c().
fetches() {
	put filter "mmio_poll { args=0 v=$1 } fx_c { args=0 v=$1 }"
	clear_trace
	"${@:3}"
	assert_untouched "$1"
	assert_eq "$(sed -n 's/^.*(v=\(.*\)) <-.*/\1/p' "$KFT/trace")" "$2" "$1"
}

poll() {
	echo >/proc/mmio
}

# in_program CONTEXT: calls fx_c() in that context, while a program that has mapped the card is the
# current task.
in_program() {
	map-bar "$bar" "$1 chain 1" >/proc/fixture
}

monitor() {
	kftrace monitor --debuginfo "$MODULES/mmio.ko" <<<"$1" 2>&1
	assert_untouched "$1"
}

load_fixture mmio
load_fixture fixture
load_kftrace
put options/stack 0
declare -A at
while read -r name address; do
	at[$name]=$address
done </proc/mmio
icr=$(printf '0x%x' $((at[registers] + 0xc0)))
card=$(grep -l 0x10d3 /sys/bus/pci/devices/*/device | head -n 1)
bar=${card%/*}/resource0
assert_eq "$(</proc/mmio_icr)" 0x0 'the causes at first'
assert_untouched nothing

fetches "@$icr:x32" '<io>' poll
fetches '+0xc0(+0($arg1)):x32' '<io>' poll
fetches '+8(+0xc0(+0($arg1))):u8' '<io>' poll
fetches '+0(+0($arg1)):x32[64]' '<io>' poll
fetches '+0($arg2):string' '<io>' poll
fetches '+0($arg2):symbol' '<io>' poll
contexts=(task softirq hardirq)
! kernel_has x86 || contexts+=(nmi)
for context in "${contexts[@]}"; do
	fetches "@$icr:x32" '<io>' fx "$context" chain 1
done

for name in "${!at[@]}"; do
	if [[ $name == *_ring ]]; then
		fetches "@${at[$name]}:x32" 0x72696e67 poll
		assert_match "$(monitor "x ${at[$name]} 4")" ': 67 6e 69 72 ' "$name"
	else
		fetches "@${at[$name]}:x32" '<io>' poll
		assert_match "$(monitor "x ${at[$name]} 4")" "^${at[$name]}: <io>$" "$name"
	fi
done

# Fetch from a program's own mapping of the card, and across the edge from its RAM into that
# mapping.
fetches '+u0(\0x2000000c0):x32' '<io>' in_program task
fetches '@0x1fffffffc:x32[64]' '<io>' in_program task
fetches '@0x1fffffffc:x64' '<io>' in_program task
fetches '@0x1fffffffc:string' '"edge"...' in_program task
fetches '@0x200001000:x32' '<fault>' poll
for context in "${contexts[@]}"; do
	# A softirq may run in ksoftirqd, which does not have the program's mappings.
	[[ $context != softirq ]] || continue
	fetches '@0x2000000c0:x32' '<io>' in_program "$context"
	fetches '@0x1fffffffc:x32' 0x65676465 in_program "$context"
done

# A condition on device memory is false, and so is its opposite.
put filter "mmio_poll { if @$icr:u32 == 0 || @$icr:u32 != 0 || +0(\$arg2):string != \"\" }"
put triggers "call:mmio_poll if @$icr:u32 != 0"
clear_trace
poll
assert_untouched conditions
assert_eq "$(events)" ''
put filter mmio_poll
poll
assert_untouched 'a trigger'
assert_no_match "$(events)" trigger
put triggers ''

kftrace record --graph --debuginfo "$MODULES/mmio.ko" -l mmio_poll \
	--arg 'mmio_poll:card->registers->icr' --arg 'mmio_poll:card->number' \
	--out 'mmio_poll:card->registers->itr' -- sh -c 'echo >/proc/mmio'
assert_untouched record
assert_match "$(kftrace report)" \
	"label=$icr <io>, card->registers->icr=<io>, card->number=7\).*card->registers->itr=<io>"
assert_match "$(kftrace report --raw)" 'card->registers->icr=<io>.*card->registers->itr=<io>'
assert_eq "$(kftrace report --json | jq -sc 'map(.args // .out // empty | del(.card))')" \
	'[{"label":"<io>","card->registers->icr":"<io>","card->number":7},{"card->registers->itr":"<io>"}]'

put filter mmio_poll
put triggers call:mmio_poll
poll
assert_match "$(monitor 'print card->registers->icr')" '^\(u32\) <io>$'
assert_match "$(monitor 'print *card->registers')" '^\(struct mmio_registers\) <io>$'
assert_match "$(monitor 'print **(int **)label')" '^\(int\) <io>$'
assert_match "$(monitor 'print label')" "^\(const char \*\) $icr <io>$"
assert_match "$(monitor 'print card->number')" '^\(int\) 7$'

# A watchpoint on a register does not read it either. The fixture writes to the register ICS, which
# this one watches, whenever it sets the causes in ICR.
if kernel_has x86; then
	monitor continue >/dev/null
	put triggers "$(printf 'watch:0x%x/4' $((icr + 8)))"
	assert_untouched 'a watch'
	assert_match "$(events)" 'trigger: watch:.* \(now <io>\)'
fi
