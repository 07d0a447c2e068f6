# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a case's header says, and which cases a run takes.

# header FILE KEY: the values of "# KEY: VALUE" in FILE's first comment.
header() {
	sed -n -e '/^#/!q' -e "s/^# $2: *//p" "$1"
}

# header_words KEY FILE...: every word that these files give for KEY, once.
header_words() {
	local file

	for file in "${@:2}"; do
		header "$file" "$1"
	done | tr -s ' ' '\n' | sort -u
}

case_name() {
	basename "$1" .sh
}

case_timeout() {
	local seconds scale=${KFTRACE_TIMEOUT_SCALE:-1}

	seconds=$(header "$1" timeout)
	[[ $KERNEL != debug ]] || scale=$((4 * scale))
	echo $((${seconds:-$DEFAULT_TIMEOUT} * scale))
}

case_dies() {
	[[ $(header "$1" boot) == dies ]]
}

# A provoked report taints the kernel and turns lockdep off for later cases.
case_boots_alone() {
	[[ $(header "$1" '\(boot\|append\|expect\|allow\)') ]]
}

# matches WORD GLOB...
matches() {
	local glob

	for glob in "${@:2}"; do
		# shellcheck disable=SC2053 # a glob is meant
		[[ $1 == $glob ]] && return
	done
	return 1
}

# By kernel, once check_selection has run.
declare -A FEATURES=()

# needs_are_met FILE KERNEL
needs_are_met() {
	local word

	for word in $(header "$1" needs); do
		[[ " ${FEATURES[$2]-} " == *" $word "* ]] || return
	done
}

# case_applies FILE KERNEL: "host" stands for no kernel, and must be named.
case_applies() {
	local kernels

	read -ra kernels <<<"$(header "$1" kernels)"
	if [[ $2 == host || ${kernels[*]} == host ]]; then
		[[ $2 == "${kernels[*]}" ]]
	elif ${EVERY:-false} || ((${#kernels[@]} == 0)) || matches "$2" "${kernels[@]}"; then
		needs_are_met "$1" "$2"
	else
		return 1
	fi
}

# select_cases DIR KERNEL GLOB...: the files of the cases to run.
select_cases() {
	local file

	for file in "$SELFTESTS/$1"/*.sh; do
		if matches "$(case_name "$file")" "${@:3}" &&
		   case_applies "$file" "$2"; then
			echo "$file"
		fi
	done
}

# check_needs FILE: some guest has all that it needs, and so has each that it names.
check_needs() {
	local kernels name met=false

	read -ra kernels <<<"$(header "$1" kernels)"
	for name in "${ALL_KERNELS[@]}" host; do
		if needs_are_met "$1" "$name"; then
			met=true
		elif matches "$name" "${kernels[@]}"; then
			die "$(case_name "$1") names the kernel $name, which lacks one of: $(header "$1" needs)"
		fi
	done
	$met || die "no guest has all that $(case_name "$1") needs: $(header "$1" needs);" \
		"see KERNEL_FEATURES in selftests/harness/kernel.sh"
}

# A mistyped name or header must not quietly leave a case out.
check_selection() {
	local files=("$SELFTESTS"/{cases,host}/*.sh) names=() name word

	for name in "${files[@]}"; do
		names+=("$(case_name "$name")")
	done
	for word; do
		for name in "${names[@]}"; do
			matches "$name" "$word" && continue 2
		done
		die "no case matches '$word'; see selftests/cases and selftests/host"
	done
	header_words kernels "${files[@]}" | while read -r word; do
		for name in "${ALL_KERNELS[@]}" host; do
			matches "$name" "$word" && continue 2
		done
		die "a case's header names the kernel '$word'; there are: ${ALL_KERNELS[*]}"
	done
	for name in "${ALL_KERNELS[@]}" "${SMOKE_KERNELS[@]}"; do
		FEATURES[$name]=$(kernel_features "$name")
	done
	while read -r name; do
		check_needs "$name"
	done < <(grep -l '^# needs:' "${files[@]}")
}
