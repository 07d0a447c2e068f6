# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The helper that the demos share.
. "$(dirname "$0")/../harness/lib.sh"

# show COMMAND: print it as if it were typed, then run it.
show() {
	echo "guest# $1"
	eval "$1"
}

cd "$MODULES"
