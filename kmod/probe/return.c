// SPDX-License-Identifier: GPL-2.0
#include "handoff_sites.h"
#include "return.h"
#include "task_filter.h"

static noinline void queue_result(const struct kft_writer *writer, const struct kft_scope *scope,
				  const struct kft_return_data *data, const unsigned long *regs)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_slot(sites, data->func + data->site_offset);
	struct kft_call call = { .regs = regs };

	if (site->flags & KFT_SITE_HANDOFF)
		kft_links_queue(writer, scope, sites, site, &call, true);
}

/* Ends the runs that consist of the call at @depth, which has returned. */
static noinline void end_runs(struct kft_scope *scope, unsigned int depth, u16 state)
{
	struct kft_writer writer = { .state = state };
	bool recording = !(kft_slow_flags() & KFT_NOT_RECORDING) && kft_enter(&writer);

	kft_handoff_end_calls(recording ? &writer : NULL, scope, depth);
	if (recording) {
		kft_unname_if_filtered(&writer);
		kft_leave(&writer);
	}
}

static __always_inline void record_return(const struct kft_return_data *data,
					  const struct kft_scope *scope,
					  const unsigned long *result, u16 state, bool counted)
{
	struct kft_writer writer = { .state = state };
	unsigned long regs[KFT_RETURN_REG_2 + 1];

	if (!(data->flags & (KFT_RETURN_WANTS_EXIT | KFT_RETURN_FETCHES)) || !kft_enter(&writer))
		return;
	regs[KFT_RETURN_REG] = result[0];
	regs[KFT_RETURN_REG_2] = result[1];
	/* The triggers come first, so that a trigger's stack finds the call still open. */
	if (unlikely(data->flags & KFT_RETURN_FETCHES)) {
		kft_return_triggers(&writer, data, regs);
		if (static_branch_unlikely(&kft_following))
			queue_result(&writer, scope, data, regs);
	}
	if (counted && data->flags & KFT_RETURN_WANTS_EXIT)
		kft_capture_counted_exit(&writer, data, regs);
	else if (likely(data->flags & KFT_RETURN_WANTS_EXIT))
		kft_capture_exit(&writer, data, regs);
	kft_unname_if_filtered(&writer);
	kft_leave(&writer);
}

static noinline void record_counted(const struct kft_return_data *data,
				    const struct kft_scope *scope, const unsigned long *result,
				    u16 state)
{
	record_return(data, scope, result, state, true);
}

static void record(const struct kft_return_data *data, const struct kft_scope *scope,
		   const unsigned long *result, u16 state, unsigned long slow_flags)
{
	if (likely(!(slow_flags & (KFT_NOT_RECORDING | BIT(KFT_SLOW_PERF)))))
		record_return(data, scope, result, state, false);
	else if (!(slow_flags & KFT_NOT_RECORDING))
		record_counted(data, scope, result, state);
	else if (data->flags & KFT_RETURN_WANTS_EXIT)
		kft_suspend_count_return();
}

/* @scope is NULL if the call has been dropped from it. */
static void record_and_pop(const struct kft_return_data *data, struct kft_scope *scope,
			   const unsigned long *result, u16 state)
{
	unsigned long slow_flags = kft_slow_flags();
	struct kft_cpu *cpu = kft_this_cpu();
	u8 busy_levels;

	/* The EXIT must be committed before max_calls counts the call as done. */
	record(data, scope, result, state, slow_flags);
	if (unlikely(!scope))
		return;
	busy_levels = kft_level_hold(cpu, scope->level);
	if (unlikely(slow_flags & KFT_PAUSED))
		kft_scope_mark_paused(scope, (u16)data->nesting);
	kft_scope_return(scope, (u16)data->nesting);
	if (unlikely(scope->nr_runs))
		end_runs(scope, (u16)data->nesting, state);
	kft_scope_settle(scope, kft_sites_live());
	kft_level_release(cpu, scope->level, busy_levels,
			  kft_task_is_traced(slow_flags) ? scope : NULL);
}

/* Ends the calls in @scope that have returned into the stub's frame. */
static void end_wrapped_calls(struct kft_scope *scope, unsigned long frame_addr,
			      const unsigned long *result, u16 state)
{
	const struct kft_open_call *open;
	bool shared = true;

	/* After tail calls there are several, and the outermost of them has entered the stub. */
	while (shared && (open = kft_scope_find_wrapped(scope, frame_addr))) {
		enum kft_hook hook = kft_open_hook(open);
		u8 flags = hook == KFT_HOOK_FAST ? KFT_RETURN_WANTS_EXIT : open->flags;
		struct kft_return_data plain, *data = &plain;

		kft_wrapped_return_data(&plain, open, hook, frame_addr);
		plain.flags = flags;
		if (flags & KFT_RETURN_FETCHES)
			data = &scope->fetches[kft_scope_fetches(scope, open) - 1];
		record_and_pop(data, scope, result, state);
		shared = flags & KFT_RETURN_SHARED;
	}
}

void kft_stub_return_slow(unsigned long frame_addr, const unsigned long *result, u16 state)
{
	struct kft_scope *scope;

	local64_inc(&kft_this_cpu()->wrapped_returns);
	if (unlikely(!kft_sites_live()->scoped))
		return;
	/* The state does not show the level of an interrupt's first and last functions. */
	scope = kft_scope_of_wrapped(frame_addr, kft_state_level(state));
	if (likely(scope))
		end_wrapped_calls(scope, frame_addr, result, state);
}

static __always_inline bool try_fast(enum kft_hook hook, unsigned long frame_addr,
				     const struct kft_return_data *kept,
				     const unsigned long *result, u16 state, unsigned int level)
{
	enum kft_outcome outcome = KFT_RETRY;

	if (likely(!(kft_slow_flags() & KFT_SLOW_RETURNS)))
		outcome = kft_return_fast(KFT_PATH_HOOK, hook, frame_addr, kept, result, state,
					  level);
	if (outcome == KFT_LEAVE_AND_RETRY)
		kft_leave_for_retry();
	return outcome == KFT_DONE;
}

bool kft_stub_return_fast(unsigned long frame_addr, const unsigned long *result, u16 state)
{
	unsigned int level = kft_state_level(state);

	while (try_fast(KFT_HOOK_STUB, frame_addr, NULL, result, state, level))
		;
	return try_fast(KFT_HOOK_FAST, frame_addr, NULL, result, state, level);
}

void kft_kretprobe_returned(const struct kft_return_data *data, const unsigned long *result,
			    u16 state)
{
	unsigned int level = (data->nesting >> 16 & KFT_CALL_LEVEL) >> KFT_CALL_LEVEL_SHIFT;

	if (likely(data->flags & KFT_RETURN_PLAIN) &&
	    try_fast(KFT_HOOK_KRETPROBE, data->frame_addr, data, result, state, level))
		return;
	if (kft_sites_live()->scoped)
		record_and_pop(data, kft_scope_find(level), result, state);
}
