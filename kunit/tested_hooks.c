// SPDX-License-Identifier: GPL-2.0
/* The tested sources of hooks/. They connect to a stub that has only addresses. */
#include <linux/module.h>

#include "sim.h"

#include "arch/stub.h"

static struct kft_stub sim_stub;

#undef symbol_get
#undef symbol_put
#undef MODULE_SOFTDEP
#define symbol_get(...)		(&sim_stub)
#define symbol_put(...)		barrier()
#define MODULE_SOFTDEP(...)

/* No probe runs while a test changes the hooks, and each wait would take a tenth of a second. */
#define kft_wait_for_writers() barrier()

#include "hooks/ftrace.c"
#include "hooks/ftrace_filter.c"
#include "hooks/stub.c"

static void connect(kft_stub_handler_t *handler)
{
}

static void disconnect(long (*get_balance)(void))
{
}

static long inherited(void)
{
	return 0;
}

void sim_load_stub(void)
{
	sim_stub = (struct kft_stub){
		.entry = (void *)SIM_STUB_ENTRY,
		.return_address = (void *)SIM_STUB_RETURN,
		.connect = connect,
		.disconnect = disconnect,
		.inherited = inherited,
	};
	atomic_long_set(&abandoned, 0);
	kft_stub_connect();
}

long sim_stub_balance(void)
{
	return balance();
}
