// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "control/module.h"
#include "control/ring_size.h"
#include "control/system.h"

#define RINGS_SOFT_MAX_KB	(512 * 1024)
#define DEFAULT_MAX_KB		(128 * 1024)
#define DEFAULT_MIN_KB		256
#define BLOCK_KB		8
/* The rings that the module begins with, each and as a share of the memory. */
#define INITIAL_KB		8192
#define INITIAL_SHARE		32
/* For what the command and the module will allocate before the rings: names, types and tables. */
#define SETUP_KB		(32 * 1024)

/*
 * A ring must hold the events that come while the reader waits behind a kernel thread that does not
 * yield. The rings together get a quarter of the free memory, up to RINGS_SOFT_MAX_KB, or a
 * sixteenth of it if that is more.
 */
u64 ring_default_kb(void)
{
	u64 free_kb = system_available_kb(), kb = free_kb / 4;

	if (kb > RINGS_SOFT_MAX_KB)
		kb = MAX(free_kb / 16, RINGS_SOFT_MAX_KB);
	kb = kb / (u64)sysconf(_SC_NPROCESSORS_ONLN) / BLOCK_KB * BLOCK_KB;
	return MAX(MIN(kb, DEFAULT_MAX_KB), DEFAULT_MIN_KB);
}

/* The module lets the rings have 3/4 of the available memory, which changes all the time. */
u64 ring_largest_kb(u64 freed_kb)
{
	u64 cpus = (u64)sysconf(_SC_NPROCESSORS_ONLN), kb = system_available_kb() + cpus * freed_kb;

	if (!module_is_loaded())
		kb -= MIN(cpus * INITIAL_KB, kb / INITIAL_SHARE);
	kb = (kb - MIN(SETUP_KB, kb / 4)) / 4 * 3 / 10 * 9 / cpus;
	return MIN(kb / BLOCK_KB * BLOCK_KB, RING_LIMIT_KB);
}
