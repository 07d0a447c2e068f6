# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Looks for failures in a guest's console, and reports the results of cases as KTAP.

# kernel_reports CASE CONSOLE: prints the lines that match kernel-reports.txt, except those that the
# case's header expects or allows.
kernel_reports() {
	sed -E 's/^\[ *[0-9.]+\] //' "$2" |
		grep -aEf <(grep -v '^#' "$HARNESS/kernel-reports.txt") |
		grep -avEf <(header "$1" '@(expect|allow)') || true
}

# console_faults CASE CONSOLE: prints a line for each unwanted kernel report, and for each expected
# line that is missing.
console_faults() {
	local pattern

	kernel_reports "$1" "$2" | sed -n '1,5s/^/the kernel reported: /p'
	header "$1" expect | while read -r pattern; do
		grep -aqEe "$pattern" <(sed -E 's/^\[ *[0-9.]+\] //' "$2") ||
			echo "the kernel never printed: $pattern"
	done
}

# show_faults PREFIX FAULTS: prints the faults as KTAP diagnostics. If the kernel or the guest was
# at fault, the end of the console comes first.
show_faults() {
	{
		if [[ $2 == *the\ @(kernel|guest)* ]]; then
			tail -n 80 "$1.console"
		fi
		echo "$2"
		echo "logs: $1.*"
	} | sed 's/^/# /'
}

# report CASE SECONDS FAULTS: prints a case's result, which is a pass if FAULTS is empty. If the
# case lists subtests, the totals count those in its place. The case itself then counts only if it
# failed while no subtest did.
report() (
	local prefix name faults=$3 result=ok
	local subtests=()

	name=$(case_name "$1")
	prefix=$RUN/$KERNEL/logs/$name
	[[ ! -s $prefix.subtests ]] || mapfile -t subtests <"$prefix.subtests"

	exec {lock}>>"$RUN/reported"
	flock "$lock"
	echo "$KERNEL/$name" >&"$lock"
	if ((${#subtests[@]})); then
		printf '  KTAP version 1\n  # Subtest: %s\n  1..%d\n' \
			"$KERNEL/$name" "${#subtests[@]}"
		awk '{ sub(/ok/, "ok " NR); print "  " $0 }' "$prefix.subtests"
		cat "$prefix.subtests" >>"$RUN/tally"
	fi
	if grep -qs '^not ok' "$prefix.subtests"; then
		faults+="${faults:+$'\n'}a subtest failed"
	elif [[ $faults ]]; then
		echo "not ok $name" >>"$RUN/tally"
	elif ((${#subtests[@]} == 0)); then
		echo "ok $name" >>"$RUN/tally"
	fi
	if [[ $faults ]]; then
		result='not ok'
		[[ ! -s $prefix.log ]] || tail -n 40 "$prefix.log" | awk '{ print "# " $0 }'
		show_faults "$prefix" "$faults"
	fi
	echo "$result $(wc -l <"$RUN/reported") $KERNEL/$name # $2 s"
)

# report_totals PLANNED: prints the run's last line. A planned case that gave no result counts as
# failed.
report_totals() {
	local passed failed missing

	missing=$(($1 - $(wc -l <"$RUN/reported")))
	passed=$(grep -c '^ok' "$RUN/tally") || true
	failed=$(grep -c '^not ok' "$RUN/tally") || true
	((missing == 0)) || echo "# $missing cases gave no result"
	echo "# logs: $RUN"
	echo "$passed passed, $((failed + missing)) failed"
	((failed + missing == 0))
}

# status_fault STATUS: prints why a case with this exit status has failed, or nothing for 0.
status_fault() {
	case $1 in
	0)	;;
	124)	echo "the case ran out of time" ;;
	*)	echo "the case exited with status $1" ;;
	esac
}
