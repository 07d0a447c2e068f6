# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # run.sh reads the variables in capitals
# The benchmark's rows for bpftrace. They use a kfunc, which is its cheapest probe, or a kprobe if
# the module has no BTF.

# Sets BPFTRACE to the machine's own bpftrace or, in a guest, to the one that fetch-bpftrace
# unpacked.
bpftrace_find() {
	local root

	BPFTRACE=(bpftrace)
	! command -v bpftrace >/dev/null || return 0
	root=${CACHE:-}/bpftrace/$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
	BPFTRACE=(env "LD_LIBRARY_PATH=$root/usr/lib/$(uname -m)-linux-gnu" "$root/usr/bin/bpftrace")
	[[ -e $root/.complete ]] ||
		LACKS='no bpftrace; install it, or for a guest run selftests/bench/fetch-bpftrace'
}

# bpftrace_row count|printf|hist|pair: bpftrace attaches anew for each measurement, so this only
# checks that it can run.
bpftrace_row() {
	bpftrace_find
	# Without the JIT compiler, the comparison would be unfair to bpftrace.
	grep -qsx '[12]' /proc/sys/net/core/bpf_jit_enable || LACKS='this kernel has no BPF compiler'
	measure_with "bpftrace_time_$1"
}

# bpftrace_run KFUNC-ACTION KPROBE-ACTION [RETURN-ACTION]: times the calls under bpftrace, whose
# output goes to $TMP/printed.
bpftrace_run() {
	local program="kprobe:wl_leaf { $2 }${3:+ kretprobe:wl_leaf { $3 \}}" pages=64

	NOTE='kprobe, since the module has no BTF'
	if [[ -e /sys/kernel/btf/workload ]]; then
		program="kfunc:workload:wl_leaf { $1 }${3:+ kretfunc:workload:wl_leaf { $3 \}}"
		NOTE=kfunc
	fi
	while ((pages * 4 < RING_KB)); do
		pages=$((pages * 2))
	done
	# Make the calls at real-time priority, so that bpftrace's printing cannot preempt them.
	VALUE=$(BPFTRACE_PERF_RB_PAGES=$pages "${BPFTRACE[@]}" -o "$TMP/printed" -e "$program" -c \
		"$(command -v chrt) -f 1 bench-calls time $SHAPE ${PADDING[$SHAPE]} $ROUNDS $CALLS")
	[[ $VALUE =~ ^[0-9]+$ ]] || die "$ROW: got '$VALUE' in place of a time"
	NOTE="$("${BPFTRACE[@]}" --version), $NOTE"
}

bpftrace_time_count() {
	bpftrace_run '@calls = count();' '@calls = count();'
	expect count "$(grep '^@calls' "$TMP/printed")" "@calls: $TOTAL"
}

bpftrace_time_printf() {
	local format='"%lx %lx %lx\n"'

	bpftrace_run "printf($format, args->sequence, args->item, args->tag);" \
		"printf($format, arg0, arg1, arg2);"
	expect lines "$(grep -cE '^\w+ f\w{15} 3$' "$TMP/printed")" "$TOTAL"
}

# The script that "profile --hist FUNC --by EXPR" replaces.
bpftrace_time_hist() {
	local leave='@ns[@tag[tid]] = hist(nsecs - @start[tid]); delete(@start[tid]); delete(@tag[tid]);'

	bpftrace_run '@start[tid] = nsecs; @tag[tid] = args->tag;' \
		'@start[tid] = nsecs; @tag[tid] = arg2;' "$leave"
	expect 'calls in the histogram' "$(awk '
		/^@/ { inside = $1 == "@ns[3]:" }
		inside && /[|]/ { sub(/ *[|].*/, ""); calls += $NF }
		END { print calls }' "$TMP/printed")" "$TOTAL"
}

# The first half of the script that "profile --pair" replaces: it notes when and where an object was
# taken.
bpftrace_time_pair() {
	local take='@held[OBJECT] = nsecs; @site[OBJECT] = kstack;'

	bpftrace_run "${take//OBJECT/args->tag}" "${take//OBJECT/arg2}"
	check_line "$TMP/printed" '^@held\[3\]: [0-9]+$'
	check_line "$TMP/printed" '^ +wl_parent\+'
}
