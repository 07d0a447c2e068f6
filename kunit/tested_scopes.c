// SPDX-License-Identifier: GPL-2.0
/* The tested table of scopes, and what the tests need of its insides. */
#include <linux/hash.h>

/* All tasks are in one chain, so that any of them can reuse the scope of any other. */
#undef __hash_32
#define __hash_32(...) 0

#include "sim.h"

#include "probe/scope_table.c"

unsigned int sim_open_scopes(void)
{
	const struct kft_scope *scope;
	unsigned int count = 0, level;

	if (!kft_scope_chains.heads)
		return 0;
	for (level = 0; level < KFT_SLEEPING_LEVELS; level++)
		for (scope = *kft_scope_chain(current, level); scope; scope = scope->next)
			count += !kft_scope_is_empty(scope);
	for (; level < KFT_LEVELS; level++)
		count += !kft_scope_is_empty(scope_of_cpu(level));
	return count;
}

unsigned int sim_owned_scopes(void)
{
	return atomic_read(&table.nr_owned);
}

void sim_leave_spare_scopes(unsigned int count)
{
	while (atomic_read(&table.nr_spare) > count)
		take_spare();
}
