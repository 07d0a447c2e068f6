# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With --debuginfod, and never without, DWARF comes from a real debuginfod server.
# needs: module-btf gcc host-netns
# kernels: 6.12
# after: types-other-names
# packages: debuginfod iproute2

# The server listens on every interface, so give it a network that has only loopback.
[[ ${1:-} == alone ]] || exec unshare --map-root-user --net bash "$0" alone
. "$(dirname "$0")/../harness/lib.sh"

# report [OPTION]: reports with source lines and an empty cache, into the files text and err.
report() {
	rm -rf cache
	kftrace report --source --flat -l hidden_local -l case_either "$@" "$OUT/aliases.kft" \
		>text 2>err
}

requests() {
	grep -c 'GET /buildid/' log || :
}

is_indexed() {
	rm -rf cache
	debuginfod-find debuginfo "$id" &>/dev/null
}

ip link set lo up
unset DEBUGINFOD_URLS {http,all}_proxy ALL_PROXY
export DEBUGINFOD_CACHE_PATH=$PWD/cache
assert_exits 2 'DEBUGINFOD_URLS names no server' kftrace list --debuginfod
assert_exits 2 "^kftrace: --debuginfo 'absent'" kftrace record --debug absent
export DEBUGINFOD_URLS=http://127.0.0.1:8002
report --debuginfod
assert_match "$(<err)" "cannot fetch the DWARF of aliases from $DEBUGINFOD_URLS: Connection refused"

mkdir served
objcopy --only-keep-debug "$MODULES/aliases.ko" served/debug
id=$(readelf -n "$MODULES/aliases.ko" | awk '/Build ID/ { print $3 }')
# With the variable, the server would pass on to itself what it cannot find.
env -u DEBUGINFOD_URLS debuginfod -v -F -d :memory: -p 8002 -t 0 -g 0 served &>log &
trap 'kill $!' EXIT
wait_until 60 is_indexed

before=$(requests)
report
assert_no_match "$(<text)" ' at '
assert_fails test -e cache
report --debuginfod
assert_match "$(<text)" 'hidden_local\(number=3\) <-run at .*/aliases\.c:[0-9]+'
assert_match "$(<err)" "fetching the DWARF of aliases from $DEBUGINFOD_URLS"
assert_match "$(<err)" 'no server in DEBUGINFOD_URLS has the DWARF of values, build [0-9a-f]{40}'
assert_eq $(($(requests) - before)) 2 'requests, one for each module'

# The server notices a change only by the file's time.
touch -r served/debug stamp
objcopy --only-keep-debug "$MODULES/values.ko" served/debug
touch -r stamp served/debug
report --debuginfod
assert_match "$(<err)" "debuginfod sent another build of aliases: its build id is \w+, not $id"
assert_no_match "$(<text)" ' at '
