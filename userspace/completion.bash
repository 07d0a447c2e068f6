# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for kftrace, on top of bash-completion. Verbs and options come from
# the program's own help, and the name of an option's value says what to offer.

# The first that can be read names the functions. Only root reads the exact lists.
_kftrace_function_lists=(/sys/kernel/{,debug/}tracing/available_filter_functions /proc/kallsyms)

_kftrace_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_kftrace_verbs() {
	"$1" help 2>/dev/null | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }'
}

# _kftrace_options PROGRAM VERB: lines of "OPTION [VALUE]".
_kftrace_options() {
	"$1" help "$2" 2>/dev/null | awk '/^  -/ {
		sub(/^  /, ""); sub(/  .*/, ""); gsub(/,|\[=.*\]/, "")
		for (value = 1; $value ~ /^-/; value++)
			;
		for (i = 1; i < value; i++)
			print $i, $value
	}'
}

# An option that is listed once for each of its values gives "a|b|c".
_kftrace_value_name() {
	awk -v option="$1" '$1 == option && $2 { printf "%s%s", n++ ? "|" : "", $2 }'
}

# Completes NAME and [NAME]:mod:MODULE, also after a '!'.
_kftrace_functions() {
	local list

	for list in "${_kftrace_function_lists[@]}" ''; do
		[[ -r $list ]] && break
	done
	[[ $list ]] || return 0
	mapfile -t COMPREPLY < <(word=$cur awk '
		BEGIN {
			word = ENVIRON["word"]
			lead = sub(/^!/, "", word) ? "!" : ""
			colon = index(word, ":")
		}
		$2 ~ /^[A-Za-z]$/ {
			if ($2 !~ /[tT]/)
				next
			$0 = $3 " " $4
		}
		/^__(ftrace_invalid_address|pfx)_/ || $1 ~ /\.cold(\.|$)/ || (colon && !$2) { next }
		{
			name = colon ? substr(word, 1, colon) "mod:" substr($2, 2, length($2) - 2) : $1
			if (substr(name, 1, length(word)) == word && !seen[name]++)
				print lead name
		}' "$list" 2>/dev/null)
	__ltrim_colon_completions "$cur"
}

# Completes the last name of a list.
_kftrace_counters() {
	local names='cycles instructions cache-references cache-misses branches branch-misses
		ref-cycles task-clock page-faults minor-faults major-faults context-switches
		cpu-migrations {L1-dcache,L1-icache,LLC,dTLB,iTLB}-load{s,-misses}'

	mapfile -t COMPREPLY < <(compgen -P "${cur%"${cur##*,}"}" -W "$names" -- "${cur##*,}")
}

_kftrace_events() {
	mapfile -t COMPREPLY < <(word=$cur awk -F: '
		function offer(name) {
			if (index(name, ENVIRON["word"]) == 1 && !seen[name]++)
				print name
		}
		{ offer(ENVIRON["word"] ~ /:/ ? $0 : $1); offer($2) }
	' /sys/kernel/tracing/available_events 2>/dev/null)
	__ltrim_colon_completions "$cur"
}

_kftrace_recordings() {
	_filedir '@(kft|kft.old|sqlite|json|json.gz)'
}

# _kftrace_value OPTION VALUE
_kftrace_value() {
	case "$1 $2" in
	'-i '* | *.kft)		_kftrace_recordings ;;
	'--counter '*)			_kftrace_counters ;;
	'--cgroup '*)			cur=${cur:-/sys/fs/cgroup/} _filedir -d ;;
	*FILE | *PATH | *SOURCE)	_filedir ;;
	*MODULE)			_filedir '@(ko|ko.*)' ;;
	*PATTERN | *ROOT | *FUNC)	_kftrace_functions ;;
	*FUNC:*)			[[ $cur == *:* ]] || _kftrace_functions ;;
	'-P '* | '--pid '*)		_pids ;;
	'--comm '*)			_pnames ;;
	'--user '*)			_kftrace_offer "$(compgen -u)" ;;
	*EVENT)				_kftrace_events ;;
	*WHEN)				_kftrace_offer 'auto always never' ;;
	*KEY)				_kftrace_offer 'calls total self mean p50 p99 max open name
		{,self-}{running,irq,runnable,sleeping}' ;;
	*FORMAT)			_kftrace_offer 'text json dot svg png' ;;
	'--trigger '*)
		_kftrace_offer 'call: error: slow: stuck: warn oops watch: marker:'
		[[ ${COMPREPLY[0]-} != *: ]] || compopt -o nospace 2>/dev/null
		;;
	*'|'*)				_kftrace_offer "${2//|/ }" ;;
	esac
}

_kftrace() {
	local cur prev words cword split program verb options value i

	_init_completion -s -n : || return
	program=${words[0]/#\~/$HOME} verb=${words[1]}
	if ((cword == 1)); then
		_kftrace_offer "$(_kftrace_verbs "$program") --help --version"
		return
	fi
	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- && $verb == @(record|top) ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	options=$(_kftrace_options "$program" "$verb")
	value=$(_kftrace_value_name "$prev" <<<"$options")
	# The help of graph only names the options that it shares with report.
	if [[ ! $value && $verb == graph ]]; then
		value=$(_kftrace_options "$program" report | _kftrace_value_name "$prev")
	fi
	if [[ $value ]]; then
		_kftrace_value "$prev" "$value"
	elif $split; then
		return
	elif [[ $cur == -* ]]; then
		_kftrace_offer "$(awk '!seen[$1]++ { print $1 }' <<<"$options") --help"
	else
		case $verb in
		help)		_kftrace_offer "$(_kftrace_verbs "$program")" ;;
		list | why)	_kftrace_functions ;;
		diff)		_kftrace_recordings ;;
		*)		[[ $options != *'-i FILE'* ]] || _kftrace_recordings ;;
		esac
	fi
}

complete -F _kftrace kftrace
