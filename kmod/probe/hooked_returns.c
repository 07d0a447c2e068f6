// SPDX-License-Identifier: GPL-2.0
#include "arch/wrap.h"
#include "hooked_returns.h"
#include "scope_table.h"

/* Searches from @open outwards, as the unwind does, so the first try usually finds the call. */
static __always_inline unsigned long search(struct kft_hooked_cursor *cursor,
					    const struct kft_scope *scope,
					    const struct kft_open_call *open,
					    unsigned long frame_addr)
{
	for (; open != scope->calls; open--) {
		if (open->frame == frame_addr - KFT_HOOK_KRETPROBE) {
			*cursor = (struct kft_hooked_cursor){ scope, open };
			return open->entry.caller;
		}
	}
	return 0;
}

static noinline unsigned long search_levels(struct kft_hooked_cursor *cursor,
					    unsigned long frame_addr)
{
	unsigned long caller = 0;
	unsigned int level;

	for (level = 0; level < KFT_LEVELS && !caller && kft_sites_live()->scoped; level++) {
		const struct kft_scope *scope = kft_scope_find(level);

		if (scope)
			caller = search(cursor, scope, READ_ONCE(scope->top), frame_addr);
	}
	return caller;
}

unsigned long kft_hooked_caller(struct kft_hooked_cursor *cursor, unsigned long frame_addr)
{
	return (cursor->scope ? search(cursor, cursor->scope, cursor->open, frame_addr) : 0) ?:
	       search_levels(cursor, frame_addr);
}

enum kft_hook kft_resolve_caller(const struct kft_writer *writer, struct kft_call *call)
{
	enum kft_hook hook = KFT_HOOK_NONE;
	struct kft_hooked_cursor cursor = {};

	if (kft_is_trampoline(call->caller)) {
		hook = KFT_HOOK_KRETPROBE;
		call->caller = kft_hooked_caller(&cursor, kft_frame_addr(call)) ?:
			       kft_unwind_caller(call, &kft_scratch(writer)->stack);
	}
	if (!call->caller || call->caller != kft_stub_return)
		return hook;
	kft_call_skip_stub(call);
	return KFT_HOOK_STUB;
}
