# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace errors" tells apart the checks of a function that all return the same error. It gives the
# line of the last call, the lines that can have failed, and the log.
# needs: gcc
# kernels: 6.12 newest arm64-newest
. "$(dirname "$0")/../harness/lib.sh"

source=$TOP/selftests/fixtures/checks.c

# line_of TEXT: prints the number of the fixture's line that contains TEXT.
line_of() {
	grep -nF "$1" "$source" | cut -d : -f 1
}

# sites FUNCTION: prints each site's count, its last call, and the names of its possible lines.
sites() {
	jq -r --arg func "$1" --rawfile source "$source" '($source | split("\n")) as $text |
		def name: $text[(.inlined[0] // .).line - 1] | capture("/[*] (?<n>.*) [*]/").n // "?";
		select(.origin == $func).sites[] | [.count, .last_call.func // "-",
		(.lines[] | select(.possible) | name)] | join(" ")' json | sort | paste -sd ,
}

load_fixture checks
load_kftrace
cp "$MODULES/checks.ko" .
cat >work <<'END'
for call in '1 -1' '1 1' '1 10' '1 30' '1 30' '1 200' '1 60' '2 1' '2 2' '3 9' '4 1' '0 0' '4 0' \
	'5 1' '6 0' '7 1' '8 7' '9 60'; do
	echo "$call" >/sys/module/checks/parameters/run
done
END
kftrace record --graph --log --debuginfo checks.ko -l 'checks_*' -n 'checks_untraced checks_run' \
	-- bash work

# The module is found where the recording found it.
kftrace errors 2>notes | tee text
assert_eq "$(<notes)" ''
kftrace errors --json >json
assert_eq "$(sites checks_many)" '1 - first,1 checks_is_aligned after-call,'\
'1 checks_is_aligned of-call,1 checks_step inlined,1 checks_step passed-on,2 checks_step logged'
assert_eq "$(sites checks_unwind)" '1 checks_step early,1 checks_step late'
assert_eq "$(sites checks_joined)" '1 - low high'
assert_eq "$(sites checks_switch)" '1 checks_step switch'
assert_eq "$(jq 'select(.origin == "checks_switch").sites[].lines[].result.line' json)" \
	"$(line_of '/* default')"
assert_eq "$(sites checks_each)" '1 checks_passes hook'
assert_eq "$(sites checks_choice)" '1 - choice'
assert_eq "$(sites checks_status)" '1 - status'
assert_eq "$(sites checks_pointer)" '1 - pointer,1 checks_step key'
assert_eq "$(jq -c 'select(.origin == "checks_memory").sites' json)" \
	'[{"count":1,"lines":[],"incomplete":true}]'

assert_match "$(<text)" '^7 x -EINVAL from checks_many$'
assert_match "$(<text)" "checks.c:$(line_of 'after-call')  if \\(value == 10\\)"
assert_match "$(<text)" "checks.c:$(($(line_of 'after-call') + 1))  return -EINVAL;\$"
assert_match "$(<text)" "last call: checks_step\\(\\) at checks.c:$(line_of 'checks_step(-EINVAL)')\$"
assert_match "$(<text)" "checks.c:$(line_of 'passed-on').*\\[from checks_untraced\\]\$"
assert_match "$(<text)" "\\[in checks_range, inlined at checks.c:$(line_of '= checks_range')\\]\$"
assert_match "$(<text)" '^    log \(2 x\): checks: 30 is "bad"\\x1b\[2J$'
assert_match "$(<text)" '^  log, later in checks_caller: checks: the choice failed with -22$'

# Calls that a reader leaves out rule nothing out.
kftrace errors --json -n checks_step >json
assert_eq "$(sites checks_unwind)" '2 - early late'

# A recorded callee can still be the cause, if its result does not count as an error.
echo 'function checks_choice never' >conventions
kftrace errors --json --conventions conventions >json
assert_eq "$(sites checks_caller)" '1 checks_choice plain'

# A source file that is newer than the build is not shown. Joined conditions then get a range.
touch -d @0 checks.ko
kftrace errors >text 2>notes
assert_match "$(<notes)" 'checks.c is newer than the build'
assert_no_match "$(<text)" 'value == '
brace=$(($(line_of '/* low') - 1))
assert_match "$(<text)" "checks.c:$(line_of '/* high')  \\[or a condition from line $brace on\\]\$"

# Without DWARF there is a hint, and the log. A file that is named must be usable.
mv checks.ko moved.ko
kftrace errors >text 2>notes
assert_eq "$(<notes)" \
	'kftrace: for source lines, give --debuginfo a file with the DWARF of this build of checks'
assert_no_match "$(<text)" 'checks.c:'
assert_match "$(<text)" '^  log \(2 x\): checks: 30 is'

# What the recording names is not opened unless it is a file. That would let this writer go on.
mkfifo checks.ko
echo unread >checks.ko &
kftrace errors >text 2>notes
assert_eq "$(timeout 60 cat checks.ko)" unread
rm checks.ko

assert_match "$(kftrace errors --debuginfo moved.ko)" 'checks.c:'
assert_fails kftrace errors --debuginfo work
