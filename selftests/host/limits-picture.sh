# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace graph" refuses to draw a picture with too many edges, but still writes the same graph in
# dot format.
# kernels: none
. "$(dirname "$0")/../harness/lib.sh"

flock "$HOST_BUILD.lock" make -s -C "$TOP/userspace" O="$HOST_BUILD" "$HOST_BUILD/synthesize"
"$HOST_BUILD/synthesize" trace.kft 40000

assert_fails kftrace graph -o graph.svg 2>err
assert_match "$(<err)" 'edges are too many for a picture; the limit is 2000'
[[ ! -e graph.svg ]] || fail 'a picture was left'
assert_ge "$(kftrace graph --format dot | grep -c -- '->')" 2001 edges
