# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace record" exits with its command's status, and restores the settings however it ends. Only
# one can run at a time, and one that is refused changes nothing.
# kernels: newest 6.1
# timeout: 240
# extended: yes
. "$(dirname "$0")/../fixtures/fixture.sh"

# ends_with STATUS ARGUMENT...: record exits with that status, and leaves the settings as they were.
ends_with() {
	local status=0

	kftrace record "${@:2}" 2>err || status=$?
	assert_eq "$status" "$1" "${*:2}: $(<err)"
	assert_eq "$(control_files)" "$before" "settings after ${*:2}"
}

entries() {
	kftrace report --raw --json | jq -r 'select(.type == "entry").args.arg1' | xargs
}

has_entries() {
	[[ $(entries 2>/dev/null) ]]
}

in_background() {
	rm -f background.err
	kftrace record -b 256 "$@" 2>background.err &
	recorder=$!
	wait_until 30 grep -qs 'Ctrl-C' background.err
}

trace_fixture fx_leaf
put notrace fx_c
put max_graph_depth 3
before=$(control_files)

ends_with 7 -b 256 -g fx_a -l fx_b -- sh -c 'exit 7'
assert_match "$(<err)" '1 root never called: fx_a'
cp trace.kft kept
ends_with 127 -b 256 -l fx_a -- no-such-program
ends_with 1 -l fx_typo -- touch ran
ends_with 1 -l fx_a -o missing/trace.kft -- touch ran
ends_with 1 -b 256 -l fx_a -o /dev/full -- touch ran
assert_match "$(<err)" 'No space left'
ends_with 2 -F -l fx_a
assert_same trace.kft kept
assert_eq "$(echo ran* trace.kft*)" 'ran* trace.kft' 'files left by refused runs'

mkfifo go back
{ read -r <go && fx chain 1 && echo >back; } &
ends_with 0 -b 256 -F -l fx_a -- sh -c 'echo >go; read <back; (echo chain 2 >/proc/fixture); :'
assert_eq "$(entries)" 0x2 'only the command and its children'

for signal in INT TERM; do
	in_background -l fx_a
	fx chain 3
	assert_fails kftrace record -l fx_b -o second.kft -- true 2>err
	assert_match "$(<err)" "pid $recorder\\)"
	kill -"$signal" "$recorder"
	wait "$recorder"
	assert_eq "$(entries)" 0x3 "after SIG$signal"
	assert_eq "$(control_files)" "$before" "settings after SIG$signal"
done

in_background -l fx_a --count 2
fx chain 4
fx chain 5
fx chain 6
wait "$recorder"
assert_eq "$(entries)" '0x4 0x5' --count

in_background -l fx_a
fx chain 7
wait_until 30 has_entries
kill -KILL "$recorder"
wait "$recorder" || true
assert_eq "$(entries 2>err)" 0x7 'after SIGKILL'
assert_match "$(<err)" 'cut off'
kftrace record -b 256 -l ':mod:modload_one' -- \
	sh -c "insmod $MODULES/modload_one.ko; rmmod modload_one"
assert_match "$(kftrace report)" ' one_work\(.* <-one_init$' 'a module that came and went'
