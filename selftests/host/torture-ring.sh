# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module's ring on real cores, under four levels of writers and a live reader:
# each event is read whole, once and in order, or else is counted.
# kernels: none
# timeout: 1800
. "$(dirname "$0")/../harness/lib.sh"

rounds=16
[[ ${KFTRACE_TORTURE:-} != long ]] || rounds=1000

# With the kernel's own rules for aliasing.
gcc -O2 -g -std=gnu11 -D_GNU_SOURCE -fno-strict-aliasing -Wall -Wextra -Wno-unused-parameter -Werror \
	-pthread -I"$TOP/selftests/ring/shim" -o torture \
	"$TOP"/{selftests/ring/torture.c,kmod/ring/ring.c,kunit/selfcheck.c}

count() {
	awk -v key="$1" '$1 == key { print $2 }' counts
}

for mode in drop overwrite; do
	# A broken ring can keep its reader spinning.
	timeout $((60 + rounds / 3)) ./torture $mode "${KFTRACE_SEED:-1}" $rounds >counts
	echo "$mode: $(xargs <counts)"
	assert_eq $(($(count read) + $(count lost) + $(count overwritten))) "$(count written)" $mode
	for key in read lost deepest stored_{0..3}; do
		assert_ge "$(count "$key")" $rounds "$key, in mode $mode"
	done
	if [[ $mode == drop ]]; then
		assert_eq "$(count overwritten)" 0 overwritten
	else
		assert_ge "$(count overwritten)" $rounds overwritten
	fi
done
