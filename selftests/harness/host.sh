# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the cases under selftests/host, which need no guest or read what one has left.

# host_prepare PACKAGE...: installs these packages, and builds the command for the host into
# $RUN/none.
host_prepare() {
	local STAGE=$RUN/none/stage

	need make gcc jq "${CLI_PACKAGES[@]}" "$@"
	mkdir -p "$STAGE/usr/local/bin"
	if matches cli "${PARTS[@]}"; then
		locked "$HOST_BUILD" build_host_cli >&2
	fi
}

HOST_BUILD=$WORK/host/cli

build_host_cli() {
	make -s -j"$(nproc)" -C "$TOP/userspace" O="$PWD"
	cp kftrace "$STAGE/usr/local/bin"
}

run_host_case() {
	local prefix start=$SECONDS status=0 scratch

	prefix=$RUN/$KERNEL/logs/$(case_name "$1")
	scratch=$(mktemp -d)
	env -C "$scratch" PATH="$RUN/none/stage/usr/local/bin:$PATH" \
		KERNEL="$KERNEL" OWN_BUILD="$OWN_BUILD" FEATURES="${FEATURES[$KERNEL]}" \
		TOP="$TOP" HOST_BUILD="$HOST_BUILD" \
		OUT="$RUN/$KERNEL/out" LOGS="$RUN/$KERNEL/logs" SCRATCH="$scratch" \
		MODULES="$RUN/$KERNEL/stage/modules" SUBTESTS="$prefix.subtests" \
		timeout -k 5 "$(case_timeout "$1")" bash "$1" \
		</dev/null >"$prefix.log" 2>&1 || status=$?
	rm -rf "$scratch"
	report "$1" $((SECONDS - start)) "$(status_fault "$status")"
}
