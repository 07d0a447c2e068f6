// SPDX-License-Identifier: GPL-2.0
/* The tested table of scopes, and what the tests need of its insides. */
#include <linux/hash.h>

#include "sim.h"

/* All tasks are in one chain, so that any of them can reuse the scope of any other. */
#define hash_ptr(...) 0

#include "probe/scope_table.c"

unsigned int sim_open_scopes(void)
{
	const struct kft_scope *scope;
	unsigned int count = 0, level;

	if (!table.chains)
		return 0;
	for (level = 0; level < SLEEPING_LEVELS; level++)
		for (scope = *chain_of(current, level); scope; scope = scope->next)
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
