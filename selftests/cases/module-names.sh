# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Events keep their function names after their module is unloaded and another module is loaded at
# the same addresses.
# kernels: newest 6.1 6.12
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
put filter '*_work:mod:modload_*'

# The kernel cannot be made to reuse a freed address, so load the two modules until it does.
declare -A owner
want=()
reused=false
for name in one two two one one two one two two two one one two one two one; do
	load_fixture "modload_$name"
	address=$(<"/sys/module/modload_$name/sections/.text")
	rmmod "modload_$name"
	want+=("${name}_work ${name}_init")
	[[ ${owner[$address]:-$name} == "$name" ]] || reused=true
	owner[$address]=$name
	! $reused || break
done
$reused || fail "no module took the addresses of the other"

events >trace
assert_eq "$(sed -nE 's/.*: (\w+)\(.* <-/\1 /p' trace | xargs)" "${want[*]}" entries
assert_eq "$(awk '/=> (one|two)_/ { print $2 }' trace | xargs)" "${want[*]}" stacks
