# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Every subcommand has a help text and an example. Wrong usage exits with 2 and does not load the
# module.
# kernels: 6.1
. "$(dirname "$0")/../harness/lib.sh"

# misused MESSAGE ARGUMENT...: kftrace rejects these arguments as wrong usage, with that message.
misused() {
	assert_exits 2 "$1" kftrace "${@:2}"
}

export KFTRACE_MODULE=$MODULES/kftrace.ko
overview=$(kftrace --help)
for verb in record report profile graph export errors diff top start stop dump reset mark monitor list why \
	ioctls doctor help; do
	assert_match "$overview" "^  kftrace $verb"
	assert_match "$(kftrace "$verb" --help)" "^usage: kftrace $verb"
done
assert_match "$(kftrace --version)" '^kftrace [0-9]+\.[0-9]+'

misused '^usage: '
misused "no command 'dunp'" dunp
misused "no option '--jsno'" dump --jsno
misused "no option '-x'" start --stack -xl vfs_read
misused "'-l' needs a value" start -l
misused "'--comm' needs a value" start --comm
misused "does not expect 'vfs_read'" start vfs_read
misused "needs two recordings" diff good.kft
misused "-P 'me'" start -l vfs_read -P me
misused "has no ']'" start -l 'vfs_[rw'
[[ ! -e $KFT ]] || fail 'wrong usage loaded the module'

assert_fails kftrace --help >/dev/full 2>err
assert_match "$(<err)" 'No space left'
