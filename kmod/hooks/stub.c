// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "probe/return.h"
#include "stub.h"

static const struct kft_stub *stub;
static atomic_long_t abandoned;

static noinline __noclone void return_in_any_state(const unsigned long *frame)
{
	unsigned long level;
	u32 state;

	if (!kft_usual_state(0, &state, &level))
		state = kft_state();
	if (!kft_stub_return_fast(kft_stub_frame_addr(frame), kft_stub_result(frame), state))
		kft_stub_return_slow(kft_stub_frame_addr(frame), kft_stub_result(frame), state);
	preempt_enable_notrace();
}

static noinline __noclone void leave_and_retry(const unsigned long *frame)
{
	kft_leave_for_retry();
	return_in_any_state(frame);
}

/* As in entry.c, this disables preemption, and the function that it ends in enables it. */
static void on_return(const unsigned long *frame)
{
	unsigned long level;
	u32 state;

	preempt_disable_notrace();
	if (unlikely(!kft_may_wrap_in(kft_obstacles(), &state, &level)))
		return return_in_any_state(frame);
	switch (kft_return_fast(KFT_PATH_WRAP, KFT_HOOK_FAST, kft_stub_frame_addr(frame), NULL,
				kft_stub_result(frame), state, level)) {
	case KFT_RETRY:
		return return_in_any_state(frame);
	case KFT_LEAVE_AND_RETRY:
		return leave_and_retry(frame);
	default:
		preempt_enable_notrace();
	}
}

/* While no call is being wrapped, this is exact or too high. */
static long balance(void)
{
	long calls = -atomic_long_read(&abandoned);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		calls += local64_read(&per_cpu(kft_cpus, cpu).counters[KFT_CALLS_WRAPPED]) -
			 local64_read(&per_cpu(kft_cpus, cpu).wrapped_returns);
	return calls;
}

void kft_stub_abandon(unsigned int count)
{
	if (count)
		atomic_long_add(count, &abandoned);
}

void kft_stub_expect(bool wraps)
{
	unsigned long above = max3(kft_trampolines[0], kft_trampolines[1], KFT_ALL_NEAR_ABOVE);

	if (stub && (wraps || stub->inherited() + balance()))
		above = max(above, kft_stub_return);
	WRITE_ONCE(kft_plain_callers, above);
}

bool kft_stub_connect(void)
{
	if (stub || !KFT_FTRACE_CALLS_DIRECTLY)
		return false;
	stub = symbol_get(kft_stub_v1);
	if (stub) {
		WRITE_ONCE(kft_stub_return, (unsigned long)stub->return_address);
		WRITE_ONCE(kft_stub_entry, (unsigned long)stub->entry);
		stub->connect(on_return);
	}
	kft_stub_expect(false);
	return stub;
}

void kft_stub_disconnect(void)
{
	if (!stub)
		return;
	stub->disconnect(balance);
	symbol_put(kft_stub_v1);
	stub = NULL;
}

MODULE_SOFTDEP("pre: kftrace_stub");
