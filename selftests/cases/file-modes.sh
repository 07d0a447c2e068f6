# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Only root may open the module's files. None has the mode 0400, since lockdown lets such a debugfs
# file be opened.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
for file in filter notrace functions tasks options/{args,stack,overwrite,follow_forks} \
	tracing_on buffer_size_kb trace trace_pipe per_cpu/cpu{0,1}/{raw,snapshot} \
	stats marker error_log; do
	[[ -f $KFT/$file ]] || fail "no file $file"
done
assert_eq "$(find "$KFT" -type f \( -perm /177 -o ! -perm -200 -o ! -uid 0 \) -printf '%P %m\n')" ''
assert_fails put functions fx_a
assert_fails put stats 0
