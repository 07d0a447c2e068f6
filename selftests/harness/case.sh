# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reads the headers of cases, and selects the cases of a run.

# header FILE KEY: prints the value of each "# KEY: VALUE" line in FILE's first comment. KEY may be
# a pattern, such as @(boot|append).
header() {
	local line

	while IFS= read -r line && [[ $line == '#'* ]]; do
		# shellcheck disable=SC2053 # a pattern is meant
		[[ $line != '# '$2': '* ]] || echo "${line#*: }"
	done <"$1"
}

# header_words KEY FILE...: prints each word that these files give for KEY, without duplicates.
header_words() {
	local file

	for file in "${@:2}"; do
		header "$file" "$1"
	done | tr -s ' ' '\n' | sort -u
}

case_name() {
	local name=${1##*/}

	echo "${name%.sh}"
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

# Whether a case needs a boot of its own. That includes a case which provokes a kernel report,
# because the report taints the kernel and turns lockdep off for later cases.
case_boots_alone() {
	[[ $(header "$1" '@(boot|append|expect|allow|cpus|nodes|devices)') ]]
}

# The features of each kernel that has been fetched, by its name. The key "none" is for cases that
# need no guest.
declare -A FEATURES=()
# If TIER is "quick" or "extended", only the selected cases of that tier run.
TIER=

# needs_are_met FILE KERNEL [FEATURE]: whether KERNEL has all that the case needs. If FEATURE is
# given, it counts as present.
needs_are_met() {
	local word

	for word in $(header "$1" needs); do
		[[ " ${FEATURES[$2]-} ${3:-} " == *" $word "* ]] || return
	done
}

# case_is_placed FILE KERNEL: whether the case's "# kernels:" line lets it run on KERNEL. A case
# without that line may run on any kernel.
case_is_placed() {
	local kernels

	read -ra kernels <<<"$(header "$1" kernels)"
	if [[ $2 == none || ${kernels[*]} == none ]]; then
		[[ $2 == "${kernels[*]}" ]]
	elif ${EVERY:-false} || [[ $2 == @(host|build) ]] || ((${#kernels[@]} == 0)); then
		true
	elif matches "$2" "${kernels[@]}"; then
		# If a tree has no history to build releases from, that is no mistake in the header.
		needs_are_met "$1" "$2" releases ||
			die "$(case_name "$1") names the kernel $2, which lacks one of: $(header "$1" needs)"
	else
		false
	fi
}

# case_tier FILE KERNEL: prints "quick" if "make test" runs the case there, or else "extended".
case_tier() {
	if [[ $(header "$1" extended) ]] || ! matches "$2" none host build "${QUICK_KERNELS[@]}"; then
		echo extended
	else
		echo quick
	fi
}

# select_cases DIR KERNEL GLOB...: prints the files in selftests/DIR of the cases to run on KERNEL.
select_cases() {
	local file

	for file in "$SELFTESTS/$1"/*.sh; do
		if matches "$(case_name "$file")" "${@:3}" &&
		   case_is_placed "$file" "$2" && needs_are_met "$file" "$2" &&
		   [[ -z $TIER || $(case_tier "$file" "$2") == "$TIER" ]]; then
			echo "$file"
		fi
	done
}

# check_selection GLOB...: ends the run if a glob matches no case, or if a header names an unknown
# kernel or feature. Such a typo would otherwise leave a case out silently.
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
		for name in "${ALL_KERNELS[@]}" none; do
			matches "$name" "$word" && continue 2
		done
		die "a case's header names the kernel '$word'; there are: ${ALL_KERNELS[*]}"
	done
	header_words needs "${files[@]}" | while read -r word; do
		[[ -v FEATURE_TESTS[$word] ]] ||
			die "a case needs '$word', which selftests/harness/features.sh does not know"
	done
}
