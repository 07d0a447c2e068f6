# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When fx_a calls fx_b, which calls fx_c, the stack of fx_c lists all three and goes on to the
# system call. It has no frame of the tracer.
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_c
fx chain 1
events >trace
assert_match "$(<trace)" ': fx_c\(0x1, 0xb, 0xc, .*\) <-fx_b$'
stack=$(frames trace)
assert_match "$stack" '^fx_c fx_b fx_a fx_do_chain fx_job_run .*vfs_write ksys_write .*(entry_SYSCALL_64|el0(t_64)?_sync)'
assert_no_match "$stack" 'kft|ftrace|0x'

# Tracing the callers as well does not change the stack of fx_c.
echo 'fx_a fx_b' >>"$KFT/filter"
clear_trace
fx chain 1
assert_eq "$(frames)" "${stack#fx_c fx_b } ${stack#fx_c } $stack"
