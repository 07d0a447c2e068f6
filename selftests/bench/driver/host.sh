# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the scripts named run*, which boot guests and print their figures.
# shellcheck source-path=SCRIPTDIR/../../harness

. "$(dirname "$0")/../../harness/common.sh"
. "$HARNESS/apt.sh"
. "$HARNESS/rootfs.sh"
. "$HARNESS/build.sh"
. "$HARNESS/host.sh"

export LC_ALL=C
HERE=$SELFTESTS/bench/driver
KEPT=$WORK/bench-driver
mkdir -p "$KEPT"

# fetch_peer ARCH: unpacks trace-cmd for such a guest, and sets PEER to its directory.
fetch_peer() {
	local packages=(trace-cmd libtraceevent1 libtracefs1)

	PEER=$CACHE/peer/trace-cmd-$1-$(digest "$GUEST_SUITE" "${packages[@]}")
	cached "$PEER" "fetching trace-cmd for the guest" unpack "$1" "${packages[@]}"
}

# guest NAME OPTION... [-- ARGUMENT...]: runs NAME.sh with these options of selftests/run, and keeps
# what it leaves as $KEPT/NAME.
guest() {
	local name=$1 token=$1-$$-$RANDOM options=()

	say "guest: $name"
	while shift && (($#)) && [[ $1 != -- ]]; do
		options+=("$1")
	done
	"$SELFTESTS/run" --skip fixtures "${options[@]}" --exec "$HERE/$name.sh" \
		-- "$token" "${@:2}" >&2
	rm -rf "${KEPT:?}/$name"
	mv "$WORK"/runs/[0-9]*/*/out/"$token" "$KEPT/$name"
}

# Builds kftrace for the host, and puts it first on the PATH.
build_reader() {
	need make gcc "${CLI_PACKAGES[@]}"
	locked "$HOST_BUILD" make -s -j"$(nproc)" -C "$TOP/userspace" O="$HOST_BUILD" >&2
	PATH=$HOST_BUILD:$PATH
}

# Changes to an empty directory, which is removed at exit.
enter_scratch() {
	SCRATCH=$(mktemp -d "$KEPT/text-XXX")
	trap 'rm -rf "$SCRATCH"' EXIT
	cd "$SCRATCH" || exit
}

# print_table NAME ARGUMENT...: has NAME.awk check and print the figures in the given files.
print_table() {
	awk -f "$HERE/figures.awk" -f "$HERE/$1.awk" "${@:2}"
}
