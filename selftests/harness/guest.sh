# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Boots guests and follows their consoles. guest/init announces the start and the end of each case
# in the kernel's log, so that the console can be split by case, even when a case ends in a panic.

BOOT_TIMEOUT=$((360 * ${KFTRACE_TIMEOUT_SCALE:-1}))
# The seconds that a guest gets, after a case's time limit, to kill the case and clean up.
GRACE=$((45 * ${KFTRACE_TIMEOUT_SCALE:-1}))

# write_job CASE...: writes the file that tells guest/init which cases to run. With no case, the
# guest starts a shell.
write_job() {
	local file path

	{
		declare -p KERNEL TOP CACHE SHARES SCRIPT_ARGS | sed 's/^declare/& -g/'
		printf 'export FEATURES=%q\n' "${FEATURES[$KERNEL]}"
		printf 'export DRIVER=%q\n' "${DRIVER:-}"
		printf 'export KERNEL_IMAGE=%q\n' "$KERNEL_DIR/vmlinuz"
		printf 'export KFTRACE_STACKS=%q\n' "${KFTRACE_STACKS:-}"
		printf 'export KFTRACE_TORTURE=%q KFTRACE_SEED=%q\n' "${KFTRACE_TORTURE:-}" "${KFTRACE_SEED:-}"
		echo 'JOB=()'
		for file; do
			path=/selftests/${file#"$SELFTESTS"/}
			if [[ $file != "$SELFTESTS"/* ]]; then
				cp "$file" "$RUN/$KERNEL/script"
				path=/results/script
			fi
			printf 'JOB+=(%q %q %q)\n' "$(case_name "$file")" "$path" \
				"$(case_timeout "$file")"
		done
	} >"$RUN/$KERNEL/job"
}

# await MARK SECONDS LOG: copy the console to LOG until init prints MARK. Sets
# EVENT to the words after the mark, or to "died" or "hung".
await() {
	local deadline=$((SECONDS + $2)) line status

	EVENT=hung
	while ((SECONDS < deadline)); do
		status=0
		IFS= read -r -t $((deadline - SECONDS + 1)) -u "$CONSOLE" line ||
			status=$?
		line=${line%$'\r'}
		printf '%s\n' "$line"
		if ((status)); then
			((status > 128)) || EVENT=died
			break
		elif [[ $line == *"selftest: $1 "* ]]; then
			EVENT=${line#*"selftest: $1 "}
			break
		fi
	done > >(tee -a "$RUN/$KERNEL/console.log" >>"$3")
	wait $!
}

# case_faults CASE PREFIX: prints a line for each reason why the case has failed. It judges by
# EVENT, which await has set, and by the log PREFIX.console.
case_faults() {
	case $EVENT in
	hung)
		echo "the guest hung" ;;
	died)
		if ! case_dies "$1" || [[ -z $(header "$1" expect) ]]; then
			echo "the guest died"
		fi
		;;
	*)
		status_fault "${EVENT% *}"
		[[ $EVENT != *' dirty' ]] || echo "the guest could not be cleaned up"
		if case_dies "$1"; then
			echo "the guest should have died"
		fi
		;;
	esac
	console_faults "$1" "$2.console"
}

# boot REPORTER CASE...: boots a guest and runs the cases, until one leaves the guest unfit for the
# next. It calls "REPORTER CASE SECONDS FAULTS" for each case that ran, and sets FINISHED to their
# number.
boot() {
	local reporter=$1 file prefix start emulator CONSOLE
	shift

	write_job "$@"
	qemu_command "$RUN/$KERNEL" "$(header "$1" append | tr '\n' ' ')" "$1"
	exec {CONSOLE}< <(exec "${QEMU[@]}" </dev/null 2>&1)
	emulator=$!
	FINISHED=0
	for file; do
		prefix=$RUN/$KERNEL/logs/$(case_name "$file")
		await begin "$BOOT_TIMEOUT" "$prefix.console"
		start=$SECONDS
		if [[ $EVENT == @(died|hung) ]]; then
			"$reporter" "$file" 0 "the guest $EVENT before the case began"
			FINISHED=$((FINISHED + 1))
			break
		fi
		await end $(($(case_timeout "$file") + GRACE)) "$prefix.console"
		"$reporter" "$file" $((SECONDS - start)) "$(case_faults "$file" "$prefix")"
		FINISHED=$((FINISHED + 1))
		[[ $EVENT == *' clean' && -z $(kernel_reports "$file" "$prefix.console") ]] ||
			break
	done
	kill "$emulator" 2>/dev/null || true
	cat <&"$CONSOLE" >/dev/null
	exec {CONSOLE}<&-
}

# run_guest_cases CASE...: runs them all, in as few boots as their headers allow.
run_guest_cases() {
	local file shared=() alone=()

	for file; do
		if case_boots_alone "$file"; then
			alone+=("$file")
		else
			shared+=("$file")
		fi
	done
	while ((${#shared[@]})); do
		boot report "${shared[@]}"
		shared=("${shared[@]:FINISHED}")
	done
	for file in "${alone[@]}"; do
		boot report "$file"
	done
}

script_ended() {
	[[ $3 ]] || return 0
	echo "$3" >"$RUN/faults"
}

# run_script FILE: runs it in a guest and shows its output as it comes. It is judged as a case is.
run_script() {
	local prefix

	prefix=$RUN/$KERNEL/logs/$(case_name "$1")
	: >"$prefix.log"
	boot script_ended "$1" &
	tail -n +1 -s 0.1 -f --pid=$! "$prefix.log"
	wait $!
	[[ -e $RUN/faults ]] || return 0
	show_faults "$prefix" "$(<"$RUN/faults")" >&2
	return 1
}

# run_shell [CASE]: boots to a prompt, on the hardware that the case's header asks for.
run_shell() {
	write_job
	qemu_command "$RUN/$KERNEL" quiet "$@"
	"${QEMU[@]}"
}
