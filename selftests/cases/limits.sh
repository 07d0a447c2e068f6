# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module's files accept as much as Documentation/limits.md says. One more is refused, with a
# message that names the limit.
# kernels: 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

# add FILE: appends the file text to one of kftrace's files. cat makes large writes, where the
# shell's own commands would write each line separately.
add() {
	cat text >>"$KFT/$1"
}

# takes FILE COMMAND...: the file accepts what the command prints.
takes() {
	"${@:2}" >text
	add "$1" || fail "$1 refused ${*:2}: $(<"$KFT/error_log")"
}

# refuses FILE REASON COMMAND...: the file refuses what the command prints, logs REASON, and stays
# as it was.
refuses() {
	local before

	before=$(cksum <"$KFT/$1")
	echo >"$KFT/error_log"
	"${@:3}" >text
	# Some errors are found only when the file is closed, and close() cannot report them. So
	# check the log.
	add "$1" 2>/dev/null || true
	assert_match "$(<"$KFT/error_log")" "$1: error: $2"
	assert_eq "$(cksum <"$KFT/$1")" "$before" "$1 after '$2'"
}

load_fixture fixture
load_kftrace buffer_size_kb=64

takes filter printf '%4096s\n' fx_a
refuses filter 'line too long: at most 4096 bytes' printf '%4097s\n' fx_b
takes notrace seq -f 'f%.0f:mod:m' 100000
refuses notrace 'more than 100000 rules' echo fx_b
: >"$KFT/notrace"

takes tasks printf 'comm *%062d\n' 0
refuses tasks 'the kernel keeps only 15 characters' printf 'comm %016d\n' 0
refuses tasks 'expected a name or glob of 1 to 63 characters' printf 'comm *%063d\n' 0
takes tasks seq -f 'comm c%.0f' 1023
refuses tasks 'more than 1024 rules' echo comm more

takes triggers printf 'call:fx_a %890s\n' stop
refuses triggers 'too long: at most 900 bytes' printf 'call:fx_b %891s\n' stop
takes triggers seq -f 'call:fx_a after=%.0f' 31
refuses triggers 'more than 32 triggers' echo call:fx_b

takes max_graph_depth echo 65535
refuses max_graph_depth 'expected a number from 0 to 65535' echo 65536
refuses buffer_size_kb 'expected a number from 1 to 4194304' echo 4194305
refuses buffer_size_kb 'not enough memory for 4194304 KiB on each of' echo 4194304

# The module keeps every fetch spec until it is unloaded. Each of these rules takes over 8,000
# bytes.
large_rules() {
	seq -f "fx_a { x=\$arg1 $(printf '%4000s' '') if \$arg1 == %.0f }" "$@"
}

takes filter large_rules 7000
refuses filter 'settings have taken 64 MiB since the load' large_rules 7001 8400
