# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Makes the recordings for the host case export-page-calls that no other case leaves: one with
# stacks, one whose texts are markup, and one with counters and a call that is still open.
# needs: btf
# kernels: 6.12
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# record NAME OPTION...: records $OUT/page-NAME.kft, and leaves its report in the file "text".
record() {
	kftrace record "${@:2}"
	install -m 644 trace.kft "$OUT/page-$1.kft"
	kftrace report >text
}

load_kftrace

record stack --stack -l 'vfs_read seq_read_iter' -- dd if=/proc/kallsyms of=/dev/null count=4
assert_match "$(<text)" '=> seq_read\b'

# U+202E reverses the text after it, and 0xff is no UTF-8.
cat >work <<'EOF'
markup=$'</script><!--<img src=x>"\'&amp;\xe2\x80\xae\xff\xc3\xa9'
printf %s $'</script>\xe2\x80\xae\xff' >/proc/self/comm
printf %s "$markup" >"$1"
true <"/$markup" || true
EOF
record markup -g 'do_filp_open ksys_write' -l 'do_filp_open path_openat ksys_write vfs_write' \
	--arg 'do_filp_open:pathname->name' -- bash work "$KFT/marker"
assert_match "$(<text)" 'name="/</script>'
assert_match "$(<text)" 'tracing_mark_write: </script>'

mkfifo pipe
exec 3<>pipe
kftrace start --counter page-faults -g vfs_read -l 'vfs_read *pipe_read' --comm head
echo -n 1 >&3
head -c 2 <&3 >/dev/null &
wait_until 30 grep -q pipe_read "/proc/$!/wchan"
kftrace dump -o trace.kft
install -m 644 trace.kft "$OUT/page-open.kft"
echo -n 2 >&3
wait
assert_match "$(kftrace profile)" 'open longest: vfs_read'
