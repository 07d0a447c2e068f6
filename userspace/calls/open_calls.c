// SPDX-License-Identifier: GPL-2.0
#include "calls/open_calls.h"

/* For a trace without a list of open calls. Returns 0 if nothing tells. */
static u64 until_by_metadata(const struct source *source)
{
	const struct bytes *header = &source->header;

	/* The header of a dump is made just after the rings' last events have been fixed. */
	if (*(metadata_get(header, "setting:tracing_on") ?: "") == '1')
		return metadata_number(header, "start_ns");
	/* The rings may have stopped long before a dump or a flight recorder saved them. */
	if (!strcmp(metadata_get(header, "argument") ?: "", "dump") ||
	    *(metadata_get(header, "setting:triggers") ?: ""))
		return 0;
	return metadata_number(&source->trailer, "end_ns");
}

u64 calls_recorded_until(const struct calls *calls)
{
	const struct source *source = calls->ahead.source;

	return MAX(source->open.listing.until_ns ?: until_by_metadata(source), calls->latest_ns);
}

/* Whether a task can exit inside @symbol, which then never returns. */
static bool may_end_task(const struct symbol *symbol)
{
	static const char *const names[] = {
		"do_exit", "do_group_exit", "do_task_dead", "make_task_dead", "__*_sys_exit",
		"__*_sys_exit_group", "kthread", "*kthread_exit", "*_and_exit", "get_signal",
		"arch_do_signal*", "do_signal", "do_notify_resume", "*exit_to_user_mode*",
		"do_syscall_64", "x64_sys_call", "invoke_syscall", "el0_svc_common", "do_el0_svc",
	};

	for (size_t i = 0; symbol && !symbol->image->id && i < ARRAY_SIZE(names); i++) {
		if (kft_name_matches(names[i], symbol->name))
			return true;
	}
	return false;
}

static bool is_hooked(const struct call *call)
{
	return call->entry.event.call & KFT_CALL_RETURNS;
}

/* A task that is inside any other call beneath do_exit() is alive, and may well be stuck. */
static bool may_have_exited(struct source *source, const struct call *call)
{
	for (; call; call = call->parent) {
		if (may_end_task(source_func(source, &call->entry.event)))
			return true;
		if (is_hooked(call))
			break;
	}
	return false;
}

/* Whether a gap or a pause since the last event of @track may hide its returns. */
static bool may_hide_returns(const struct calls *calls, const struct track *track)
{
	const struct kft_event next = {
		.tid = track->tid, .cpu = track->last.cpu, .call = track->top->entry.event.call,
	};

	return track->epoch != calls->latest_epoch ||
	       gaps_since(&calls->gaps, &track->last, &next).doubt;
}

enum openness { NOT_OPEN, MAYBE_OPEN, OPEN };

/* What the events alone say of the hooked calls of @track that are not in doubt. */
static enum openness track_openness(const struct calls *calls, const struct track *track)
{
	if (!track->top || may_have_exited(calls->ahead.source, track->top))
		return NOT_OPEN;
	return may_hide_returns(calls, track) ? MAYBE_OPEN : OPEN;
}

static enum openness call_openness(const struct calls *calls, const struct call *call,
				   enum openness of_track)
{
	const struct open_list *list = &calls->ahead.source->open;
	const struct kft_event *entry = &call->entry.event;

	if (entry->call & KFT_CALL_OPEN)
		return OPEN;
	if (!is_hooked(call) || open_list_covers(list, entry))
		return NOT_OPEN;
	/* The module had stopped following the call when its list began. */
	return call->doubt || entry->ns < list->listing.since_ns ? MIN(of_track, MAYBE_OPEN) :
								     of_track;
}

void calls_visit_open(struct calls *calls, open_call_fn *visit)
{
	for (size_t i = 0; i < calls->tracks.count; i++) {
		struct track *track = calls->tracks.items[i].value;
		enum openness of_track = track_openness(calls, track);

		for (struct call *call = track->top; call; call = call->below) {
			if (is_hooked(call) && call_openness(calls, call, of_track) == OPEN)
				visit(calls, track, call);
		}
	}
}

void calls_visit_unreturned(struct calls *calls, unreturned_call_fn *visit)
{
	for (size_t i = 0; i < calls->tracks.count; i++) {
		struct track *track = calls->tracks.items[i].value;
		enum openness of_track = track_openness(calls, track);

		for (struct call *call = track->top; call; call = call->below) {
			enum openness openness = call_openness(calls, call, of_track);

			if (openness)
				visit(calls, call, openness == OPEN);
		}
	}
}
