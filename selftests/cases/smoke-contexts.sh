# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An event's flags and stack show the context of the call: a task, with or without interrupts,
# bottom halves, preemption or migration disabled, a softirq, an interrupt or an NMI. They are the
# same when the function is a root, whose calls are recorded by a return hook.
. "$(dirname "$0")/../fixtures/fixture.sh"

# With PREEMPT_RT, disabling bottom halves also disables migration.
PINNED='\.'
! kernel_has rt || PINNED='[12]'
# On Linux 5.10, migrate_disable() just disables preemption, and has no count of its own.
MIGRATE='\.'
! kernel_has migrate-disable || MIGRATE=1

# check CONTEXT FLAGS FRAMES: a call in that context shows these flags, and these frames below the
# fixture's. In FLAGS, % stands for the preemption depth that the fixture saw.
check() {
	local depth

	clear_trace
	fx "$1" chain 7
	depth=$(fx_stat preempt_depth)
	events >trace
	assert_match "$(<trace)" "\] ${2/\%/${depth/#0/\\.}} .*: fx_c\(0x7, 0xb, 0xc, " "$1"
	assert_match "$(frames trace)" "^fx_c fx_b fx_a fx_do_chain fx_job_run $3" "$1"
}

check_all() {
	check task '\.[.N]\.%\.' '.*vfs_write'
	check noirq 'd[.N]\.%\.' 'fx_without_irqs .*vfs_write'
	check nobh "b[.N]\.%$PINNED" 'fx_without_bh .*vfs_write'
	check nopreempt '\.[.N]\.%\.' 'fx_without_preemption .*vfs_write'
	check nomigrate "\.[.N]\.%$MIGRATE" 'fx_without_migration .*vfs_write'
	check worker '\.[.N]\.%\.' 'fx_work process_.* kthread ret_from_fork'
	assert_match "$(<trace)" '^ *kworker/'
	check softirq '\.[.N]s%.' 'fx_tasklet tasklet_action'

	# These stacks cross from the interrupt's own stack to the task's.
	check hardirq '[dD][.N][hH]%.' 'fx_irq_work .*vfs_write'
	if [[ $HOSTTYPE == x86_64 ]]; then
		check nmi '[dD][.N]Z%.' 'fx_nmi .*exc_nmi .*vfs_write'
	fi
}

trace_fixture fx_c
check_all
put roots fx_c
assert_eq "$(kft_stat returns_hooked)" 1
check_all
