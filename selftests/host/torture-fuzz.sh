# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# libFuzzer, with ASan and UBSan, finds no bug in the file reader and its views, the importers of
# GPU profiles, the block decoder, the rule parsers or the expression parser. An input that shows a
# bug is left in $OUT. To reproduce it, give that file to the same fuzzer as its only argument.
# kernels: none
# packages: clang libclang-rt-dev llvm libcmocka-dev
# timeout: 3600
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

scale=1
[[ ${KFTRACE_TORTURE:-} != long ]] || scale=50
fuzzers=$HOST_BUILD/.build/fuzz/fuzz
flock "$HOST_BUILD.lock" make -s -j"$(nproc)" -C "$TOP/userspace" O="$HOST_BUILD" fuzzers

# quoted QUOTE DIRECTORY FILE...: saves each quoted string in these files as a seed input in
# DIRECTORY.
quoted() {
	grep -ohE "$1([^$1\\\\]|\\\\.)+$1" "${@:3}" | sed -E 's/^.|.$//g; s/\\(["\\])/\1/g' |
		sort -u | awk -v to="$2/${#3}-" '{ printf "%s", $0 >(to NR); close(to NR) }'
}

# fuzz NAME RUNS LONGEST: runs that fuzzer on RUNS inputs of up to LONGEST bytes, as one subtest.
fuzz() {
	# Pass the inputs as a sorted list. In the order of a directory, the same seed would not
	# repeat a run.
	printf '%s\n' "$1"/* | paste -sd , | tr -d '\n' >inputs
	# Add 1 to the seed, because libFuzzer takes 0 to mean a random one.
	if "$fuzzers/fuzz_$1" -seed=$((${KFTRACE_SEED:-1} + 1)) -runs=$(($2 * scale)) -max_len="$3" \
		-len_control=0 -seed_inputs=@inputs -timeout=60 -malloc_limit_mb=512 \
		-close_fd_mask=2 -artifact_prefix="$OUT/fuzz_$1-" >log 2>&1; then
		echo "$1: $(grep DONE log)"
		echo "ok $1" >>"$SUBTESTS"
	else
		grep -vE '^#[0-9]+\s' log | cut -c -300
		echo "not ok $1" >>"$SUBTESTS"
	fi
}

mkdir file profile block rule expression
"$fuzzers/seeds" "$TOP"/selftests/recordings/*.kft "$TOP"/userspace/fuzz/profiles/*
quoted '"' rule "$TOP"/userspace/tests/test_{pattern,rule,values}.c
quoted "'" rule "$TOP"/selftests/cases/{fetch-{conditions,return,spec,values},filter-pasted}.sh
quoted '"' expression "$TOP"/userspace/tests/test_{recorded,rule}.c

fuzz file 2000 16384
fuzz profile 2000 8192
fuzz block 20000 8192
fuzz rule 30000 4096
fuzz expression 15000 1100
assert_no_match "$(<"$SUBTESTS")" '^not ok' "with KFTRACE_SEED=${KFTRACE_SEED:-1}"
