# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Paths, messages and the cache, for every script that runs on the host.

set -euo pipefail
shopt -s extglob inherit_errexit nullglob
export LC_ALL=C.UTF-8
PATH=$PATH:/usr/sbin:/sbin
# If make has started this script, its variables and its job server must not reach our own builds.
unset MAKEFLAGS MFLAGS MAKELEVEL

HARNESS=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
SELFTESTS=${HARNESS%/*}
TOP=${SELFTESTS%/*}
CACHE=$(realpath -m "${KFTRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kftrace}")

say() {
	echo "# $*" >&2
}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# digest WORD...: prints a short hash of these words, for the name of a cache entry.
digest() {
	printf '%s\n' "$@" | sha256sum | cut -c1-10
}

# WORK holds what is built from this checkout, and the logs of its runs.
# shellcheck disable=SC2034 # for the scripts that source this
WORK=$CACHE/work/${TOP##*/}-$(digest "$TOP")

# matches WORD GLOB...: whether WORD matches any of the globs.
matches() {
	local glob

	for glob in "${@:2}"; do
		# shellcheck disable=SC2053 # a glob is meant
		[[ $1 == $glob ]] && return
	done
	return 1
}

# Makes the current directory the start of a root file system, in which /bin and /lib link into
# /usr.
usr_skeleton() {
	mkdir -p usr/{bin,sbin,lib,lib64}
	ln -s usr/{bin,sbin,lib,lib64} .
}

# logged LOG COMMAND...: keep COMMAND's output in LOG, and show it on failure.
# Never call this as a condition: that would switch off "set -e" in COMMAND.
logged() {
	local log=$1 status
	shift
	set +e
	(set -e; "$@") >"$log" 2>&1
	status=$?
	set -e
	((status)) || return 0
	tail -n 40 "$log" >&2
	die "$1 failed; its output is in $log"
}

# locked DIR COMMAND...: run COMMAND in DIR, one process at a time.
locked() (
	mkdir -p "$1"
	exec {lock}>"$1.lock"
	if ! flock -n "$lock"; then
		say "waiting for another run to finish with $1"
		flock "$lock"
	fi
	cd "$1" || exit
	"${@:2}"
)

# cached DIR WHAT COMMAND...: prints WHAT and has COMMAND fill DIR, unless that has been done
# before. A kernel tree cannot be moved once it is built, so DIR is filled in place, and the file
# .complete says that it is finished.
cached() {
	[[ -e $1/.complete ]] || locked "$1" cache_fill "$@"
}

cache_fill() {
	[[ ! -e .complete ]] || return 0
	say "$2"
	find "$1" -mindepth 1 -delete
	logged "$1.log" "${@:3}"
	touch .complete
}
