# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a real bash, Tab completes subcommands, options, their values, function names and file names.
# kernels: none
# packages: bash-completion bsdutils
. "$(dirname "$0")/../harness/lib.sh"

mkdir files
touch files/{first.kft,first.txt,driver.ko,driver.c}
printf '%s\n' vfs_read vfs_readv 'vpoll_ioctl [vpoll]' 'vpoll_poll [vpoll]' >traceable
printf '0000000000000000 %b\n' 'T ksys_write' 't ksys_write.cold' 'd ksys_data' \
	't uvm_open\t[nvidia_uvm]' >kallsyms

# Ctrl-T is bound to log the line as completion has left it. Ctrl-U then clears the line for the
# next test.
cat >bashrc <<EOT
. /usr/share/bash-completion/bash_completion
. "$TOP/userspace/completion.bash"
_kftrace_function_lists=("$PWD/absent" "$PWD/traceable")
bind -x '"\C-t": echo "\$READLINE_LINE" >>"$PWD/got"'
unset HISTFILE
cd files
PS1='prompt> '
EOT

# completes TYPED ADDED: after "kftrace TYPED", Tab should add that text.
completes() {
	printf 'kftrace %s\t\024\025' "$1" >>keys
	echo "kftrace $1$2" >>wanted
}

completes rec 'ord '
completes --v 'ersion '
completes 'help mon' 'itor '
completes 'record --max' '-graph-depth '
completes 'record --ust' 'ack '
completes 'start --o' 'ut '
completes 'top --int' 'erval '
completes 'graph --slow' 'er-than '
completes 'stop --j' ''
completes 'report --color al' 'ways '
completes 'report --color=n' 'ever '
completes 'profile --sort me' 'an '
completes 'profile --sort self-s' 'leeping '
completes 'export --format fl' 'ame '
completes 'export --weight t' 'ime '
completes 'graph --format s' 'vg '
completes 'record --trigger sl' 'ow:'
completes 'record -b ' ''
completes 'report fi' 'rst.kft '
completes 'report --json -i fi' 'rst.kft '
completes 'profile --diff fi' 'rst.kft '
completes 'errors --codes first.t' 'xt '
completes 'graph --static dr' 'iver.ko '
completes 'record -F -- mkfif' 'o '
completes 'top --cgr' 'oup '
completes 'record --cgroup /sys/fs/cgro' 'up/'
completes 'record -l vpoll_i' 'octl '
completes 'record -g vf' 's_read'
completes 'graph -l vpoll_p' 'oll '
completes 'start -l :mod:v' 'poll '
completes 'list vpoll_poll:m' 'od:vpoll '
completes 'why vpoll_i' 'octl '
echo "_kftrace_function_lists=('$PWD/kallsyms')" >>keys
completes 'record -n ksys_' 'write '
completes 'top -l :mod:n' 'vidia_uvm '
echo exit >>keys

# Wait for the prompt. Before readline has taken over the terminal, a Ctrl-U would erase all the
# keys before it.
{
	wait_until 60 grep -qs 'prompt>' screen
	cat keys
	wait_until 60 grep -qs 'prompt> exit' screen
} | TERM=dumb INPUTRC=/dev/null script -qfc 'bash --rcfile bashrc -i' screen >/dev/null
assert_same got wanted
