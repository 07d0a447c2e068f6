// SPDX-License-Identifier: GPL-2.0
/* kftrace_stub.ko, apart from the stub itself, which is in x86_stub.S or arm64_stub.S. */
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/static_call.h>

#include "stub.h"

/* Added to @open_calls while a user is connected, so that the count cannot reach 0. */
#define CONNECTED	(LONG_MAX / 2)

/*
 * The wrapped calls that have not returned, apart from those that the connected user is
 * counting. The module holds a reference to itself while this is not 0.
 */
static atomic_long_t open_calls;

static void count_ended(long calls)
{
	if (atomic_long_sub_and_test(calls, &open_calls))
		module_put(THIS_MODULE);
}

static void on_return_without_user(const unsigned long *frame)
{
	count_ended(1);
}

extern const char kftrace_stub[], kftrace_stub_return[];

#ifdef CONFIG_X86_64

extern const char kftrace_stub_ibt[], kftrace_stub_ibt_return[];

DEFINE_STATIC_CALL(kft_stub_handler, on_return_without_user);

static bool ibt;
module_param(ibt, bool, 0400);
MODULE_PARM_DESC(ibt, "Enter functions as indirect branch tracking requires, even where it is off");

static void set_handler(kft_stub_handler_t *handler)
{
	static_call_update(kft_stub_handler, handler);
}

static int __init stub_init(void)
{
#ifdef CONFIG_X86_KERNEL_IBT
	ibt |= cpu_feature_enabled(X86_FEATURE_IBT);
#endif
	if (ibt) {
		kft_stub_v1.entry = kftrace_stub_ibt;
		kft_stub_v1.return_address = kftrace_stub_ibt_return;
	}
	return 0;
}
module_init(stub_init);

#else

extern kft_stub_handler_t *kft_stub_handler;
kft_stub_handler_t *kft_stub_handler = on_return_without_user;

static void set_handler(kft_stub_handler_t *handler)
{
	WRITE_ONCE(kft_stub_handler, handler);
}

#endif

/* Waits for the tasks that are running in the stub or its handler, or were preempted there. */
static void wait_for_tasks(void)
{
	synchronize_rcu_tasks();
	synchronize_rcu_tasks_rude();	/* for the idle tasks */
}

static void connect(kft_stub_handler_t *handler)
{
	if (!atomic_long_fetch_add(CONNECTED, &open_calls))
		__module_get(THIS_MODULE);
	set_handler(handler);
}

static void disconnect(long (*balance)(void))
{
	set_handler(on_return_without_user);
	wait_for_tasks();
	count_ended(CONNECTED - balance());
}

static long inherited(void)
{
	return atomic_long_read(&open_calls) - CONNECTED;
}

struct kft_stub kft_stub_v1 __ro_after_init = {
	.entry = kftrace_stub,
	.return_address = kftrace_stub_return,
	.connect = connect,
	.disconnect = disconnect,
	.inherited = inherited,
};
EXPORT_SYMBOL_GPL(kft_stub_v1);

/* The call that dropped the last reference still has to leave the stub. */
static void __exit stub_exit(void)
{
	wait_for_tasks();
}
module_exit(stub_exit);

MODULE_DESCRIPTION("The stub through which kftrace calls functions, to see them return");
MODULE_LICENSE("GPL");
