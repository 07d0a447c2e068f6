# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Control characters in a task's name, a marker or a refused rule are escaped, so they cannot forge
# a line of the trace or send an escape code to the terminal.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

# send FILE TEXT: writes TEXT with a single write(). The shell's printf would write each line
# separately.
send() {
	printf '%b' "$2" >text
	cat text >"$1"
}

trace_fixture fx_a
put options/stack 0
name=$'a\n => b\e[2J\r'
ln -s "$(command -v tee)" "$name"
"./$name" /proc/fixture <<<'chain 1' >/dev/null
send "$KFT/marker" 'one\nCPU:0 [LOST 9 EVENTS] (full)\e[1A\x7f\xc2\x9b\n'

events >trace
head -n 2 "$KFT/trace_pipe" >piped
for file in trace piped; do
	mapfile -t line <"$file"
	assert_eq "${#line[@]}" 2 "lines in $file"
	assert_match "${line[0]}" '^ *a\\x0a => b\\x1b\[2J\\x0d-[0-9]+ .*: fx_a\(0x1,'
	assert_eq "${line[1]#*: }" \
		'tracing_mark_write: one\x0aCPU:0 [LOST 9 EVENTS] (full)\x1b[1A\x7f\xc2\x9b'
done

assert_fails send "$KFT/filter" 'fx_a\e[2J\n'
assert_match "$(<"$KFT/error_log")" 'Command: fx_a'
assert_no_match "$(<"$KFT/error_log")" '[[:cntrl:]]'
