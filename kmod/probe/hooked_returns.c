// SPDX-License-Identifier: GPL-2.0
/*
 * Implements kft_hooked_caller() for the unwinders. Where our return hook has replaced a
 * return address on the stack, this finds the true one in the task's scopes.
 */
#include "scope.h"
#include "sites.h"

/* Searches from @depth outwards, as the unwind does, so the first try usually finds the call. */
static __always_inline unsigned long search(struct kft_hooked_cursor *cursor,
					    const struct kft_scope *scope, unsigned int depth,
					    u32 frame_addr)
{
	while (depth--) {
		const struct kft_open_call *open = &scope->calls[depth];

		/* A call without a hook may have ended long ago, and another may have its frame. */
		if (open->frame_addr != frame_addr || !READ_ONCE(open->hook))
			continue;
		*cursor = (struct kft_hooked_cursor){ scope, depth };
		return kft_is_trampoline(open->caller) ? 0 : open->caller;
	}
	return 0;
}

static noinline unsigned long search_levels(struct kft_hooked_cursor *cursor, u32 frame_addr)
{
	unsigned long caller = 0;
	unsigned int level;

	/* Unless the live table needs the scopes, they may be freed at any moment. */
	if (!kft_sites_live()->scoped)
		return 0;
	for (level = 0; level < KFT_LEVELS && !caller; level++) {
		const struct kft_scope *scope = kft_scope_find(kft_scope_key(current, level));

		if (!scope)
			continue;
		caller = search(cursor, scope,
				min_t(u32, READ_ONCE(scope->depth), KFT_SCOPE_FRAMES),
				frame_addr);
	}
	return caller;
}

unsigned long kft_hooked_caller(struct kft_hooked_cursor *cursor, unsigned long frame_addr)
{
	u32 low = kft_scope_frame_addr(&(struct kft_call){ .sp = frame_addr, .fp = frame_addr });

	return search(cursor, cursor->scope, cursor->depth, low) ?: search_levels(cursor, low);
}
