// SPDX-License-Identifier: GPL-2.0
#include "hooked.h"
#include "scope.h"
#include "sites.h"

#define LEVELS	4

/* A walk goes outwards, so the call is most often the next one. */
static __always_inline unsigned long search(struct kft_hooked *cursor,
					    const struct kft_scope *scope, unsigned int depth,
					    u32 place)
{
	while (depth--) {
		const struct kft_open_call *open = &scope->calls[depth];

		/* A call without a hook may have ended long ago. */
		if (open->place != place || !READ_ONCE(open->hook))
			continue;
		*cursor = (struct kft_hooked){ scope, depth };
		return kft_is_trampoline(open->caller) ? 0 : open->caller;
	}
	return 0;
}

static noinline unsigned long search_levels(struct kft_hooked *cursor, u32 place)
{
	unsigned long caller = 0;
	unsigned int level;

	/* Under any other table the scopes may be freed at any moment. */
	if (!kft_sites_live()->scoped)
		return 0;
	for (level = 0; level < LEVELS && !caller; level++) {
		const struct kft_scope *scope = kft_scope_find(kft_scope_key(current, level));

		if (!scope)
			continue;
		caller = search(cursor, scope,
				min_t(u32, READ_ONCE(scope->depth), KFT_SCOPE_FRAMES),
				place);
	}
	return caller;
}

unsigned long kft_hooked_caller(struct kft_hooked *cursor, unsigned long place)
{
	u32 low = kft_open_place(&(struct kft_call){ .sp = place, .fp = place });

	return search(cursor, cursor->scope, cursor->depth, low) ?: search_levels(cursor, low);
}
