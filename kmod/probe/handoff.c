// SPDX-License-Identifier: GPL-2.0
#include "handoff.h"
#include "link.h"
#include "trigger.h"

/* One HANDOFF record that is being written. */
struct step {
	struct kft_handoff body;
	struct kft_reservation res;
	const struct kft_waiter *waiter;
	const char *name;
	u32 size;
	bool reserved;
};

/* Takes the room and the time. @scope may be NULL. */
static void begin_step(const struct kft_writer *writer, const struct kft_scope *scope,
		       const struct kft_waiter *waiter, u8 what, struct step *step)
{
	step->body = (struct kft_handoff){
		.what = what,
		.via = waiter->via,
		.level = scope ? scope->level : kft_state_level(writer->state),
		.flags = waiter->link && waiter->link->device ? KFT_HANDOFF_DEVICE : 0,
		.depth = scope ? kft_scope_depth(scope) : 0,
		.object = waiter->key,
	};
	step->waiter = waiter;
	step->name = waiter->link ? waiter->link->name : "";
	step->size = KFT_EVENT_HEAD_SIZE + kft_address_size(waiter->func) + sizeof(step->body) +
		     kft_text_size(strlen(step->name));
	step->reserved = kft_reserve(writer, step->size, &step->res);
}

static void finish_step(const struct kft_writer *writer, struct step *step)
{
	struct kft_writer own = *writer;
	u32 *at;

	if (!step->reserved)
		return;
	step->body.id = step->waiter->id;
	if (step->body.what == KFT_HANDOFF_START || step->body.what == KFT_HANDOFF_CANCEL)
		step->body.queued_ticks = max_t(s64, step->res.ticks - step->waiter->ticks, 0);
	/* These two bits describe a call that has just been recorded. */
	own.state &= ~(KFT_STATE_CHOSEN | KFT_STATE_OUTERMOST);
	at = kft_put_event_head(&own, &step->res, KFT_REC_HANDOFF, step->size, 0);
	at = kft_put_address(at, step->waiter->func);
	memcpy(at, &step->body, sizeof(step->body));
	kft_put_text(at + sizeof(step->body) / 4, step->name, strlen(step->name));
	kft_trigger_note_event();
}

static const struct kft_waiter *innermost_run(const struct kft_scope *scope)
{
	return kft_scope_in_run(scope) ? &scope->runs[scope->nr_runs - 1].waiter : NULL;
}

/* Whether @next is the object of @run. A delayed work item goes through its timer first. */
static bool is_rearmed(const struct kft_waiter *run, const struct kft_waiter *next)
{
	if (run->via == KFT_VIA_WORKQUEUE && next->via == KFT_VIA_TIMER)
		return next->key == run->key + offsetof(struct delayed_work, timer);
	return run->key == next->key && run->channel == next->channel;
}

bool kft_handoff_await(const struct kft_waiter *waiter, void *table)
{
	const struct kft_sites *sites = table;
	struct kft_site *site;

	if (!waiter->by_callback || !sites->follow_serial)
		return true;
	site = kft_site_of_func(sites, waiter->func);
	/* Only this changes these fields of a published table, and always to the same values. */
	if (site && (READ_ONCE(site->fast_paths) || !(READ_ONCE(site->flags) & KFT_SITE_HANDOFF))) {
		WRITE_ONCE(site->flags, site->flags | KFT_SITE_HANDOFF);
		WRITE_ONCE(site->fast_paths, 0);
	}
	return site;
}

void kft_handoff_requeue(const struct kft_writer *writer, const struct kft_scope *scope,
			 struct kft_waiter *waiter, u64 parent)
{
	const struct kft_waiter *run = innermost_run(scope);
	struct step step;

	begin_step(writer, scope, waiter, KFT_HANDOFF_QUEUE, &step);
	step.body.parent = parent ?: run ? run->id : 0;
	if (parent || (run && is_rearmed(run, waiter)))
		step.body.flags |= KFT_HANDOFF_REARM;
	waiter->ticks = step.res.ticks;
	waiter->id = 0;
	if (!kft_handoff_await(waiter, kft_sites_live())) {
		step.body.flags |= KFT_HANDOFF_UNTRACED;
		atomic_long_inc(&kft_handoff_stats.untraced);
	} else if (!kft_waiting_add(waiter)) {
		step.body.flags |= KFT_HANDOFF_FULL;
		atomic_long_inc(&kft_handoff_stats.overflowed);
	}
	finish_step(writer, &step);
}

void kft_handoff_join(const struct kft_writer *writer, const struct kft_scope *scope,
		      const struct kft_waiter *waiter)
{
	const struct kft_waiter *run = innermost_run(scope);
	struct step step;

	begin_step(writer, scope, waiter, KFT_HANDOFF_JOIN, &step);
	step.body.parent = run ? run->id : 0;
	finish_step(writer, &step);
}

static void record_step(const struct kft_writer *writer, const struct kft_scope *scope,
			const struct kft_waiter *waiter, u8 what, u8 flags)
{
	struct step step;

	begin_step(writer, scope, waiter, what, &step);
	step.body.flags |= flags;
	finish_step(writer, &step);
}

void kft_handoff_cancelled(const struct kft_writer *writer, const struct kft_waiter *waiter)
{
	record_step(writer, NULL, waiter, KFT_HANDOFF_CANCEL, 0);
}

void kft_handoff_replace(const struct kft_writer *writer, const struct kft_waiter *next)
{
	struct kft_waiter old = *next;

	if (kft_waiting_find(&old, KFT_REMOVE))
		record_step(writer, NULL, &old, KFT_HANDOFF_CANCEL, KFT_HANDOFF_REPLACED);
}

bool kft_handoff_start(const struct kft_writer *writer, struct kft_scope *scope,
		       const struct kft_waiter *waiter, bool by_call)
{
	const struct kft_sites *sites = kft_sites_live();

	if (unlikely(!sites->follow_serial))
		return false;
	if (unlikely(!scope)) {
		kft_lose(writer->cpu, KFT_LOST_SCOPE, 1);
		return false;
	}
	if (scope->serial != sites->serial)
		kft_scope_adopt(scope, sites);
	if (unlikely(scope->nr_runs == KFT_SCOPE_RUNS)) {
		kft_lose(writer->cpu, KFT_LOST_NESTED, 1);
		return false;
	}
	record_step(writer, scope, waiter, KFT_HANDOFF_START, 0);
	scope->runs[scope->nr_runs] = (struct kft_run){ *waiter, kft_scope_depth(scope), by_call };
	scope->follow_serial = sites->follow_serial;
	atomic_inc(&kft_handoff_stats.running);
	barrier();
	WRITE_ONCE(scope->nr_runs, scope->nr_runs + 1);
	return true;
}

void kft_handoff_end(const struct kft_writer *writer, struct kft_scope *scope)
{
	if (writer && kft_scope_in_run(scope))
		record_step(writer, scope, innermost_run(scope), KFT_HANDOFF_END, 0);
	kft_scope_pop_run(scope);
}

void kft_handoff_end_calls(const struct kft_writer *writer, struct kft_scope *scope,
			   unsigned int depth)
{
	while (kft_scope_run_ends_at(scope, depth))
		kft_handoff_end(writer, scope);
}
