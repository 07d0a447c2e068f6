# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The HTML page from "kftrace export" copes with markup in names, with lost events, with no
# functions at all, with 40,000 of them, and with more calls than it has room for.
# kernels: none
# needs: debian-mirror
# packages: chromium
# timeout: 900
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

export MARKUP='</script><!--<script></title><img src=x onerror=alert(1)>"&amp;\ /* SCRIPT */ %s é'

flock "$HOST_BUILD.lock" make -s -C "$TOP/userspace" O="$HOST_BUILD" \
	"$HOST_BUILD"/{large_page,synthesize}
"$HOST_BUILD/large_page" "$MARKUP" >large.html
"$HOST_BUILD/synthesize" paths.kft 1000000 paths
cp "$TOP/selftests/recordings/format-1.kft" trace.kft
kftrace export --title "$MARKUP" -o titled.html
kftrace export -P 999999 -o empty.html
"$TOP/selftests/browser/run" extremes
