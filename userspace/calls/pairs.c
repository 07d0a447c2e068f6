// SPDX-License-Identifier: GPL-2.0
#include "base/number.h"
#include "calls/conventions.h"
#include "calls/open_calls.h"
#include "calls/pairs.h"
#include "expr/basic_types.h"

#define ZERO_SIZE_PTR	16	/* what kmalloc(0) returns */

/* What is kept with each open call. */
struct open_call {
	struct traced_caller *as_caller;	/* made when a hold first needs it */
	struct hold *waiting;			/* what it is taking */
	bool at_exit[PAIR_ROLES];		/* only its return can give the value */
	bool has_value[PAIR_ROLES];
	u64 hash[PAIR_ROLES];			/* of that value */
};

/* A call that may take or release a value. */
struct step {
	const struct kft_event *entry, *exit;
	struct call *call;		/* NULL without a call graph */
	bool selected;
	bool tested_result;		/* the user's condition has judged what it returned */
	struct recorded_value value;
};

static struct open_call *open_of(struct call *call)
{
	return (struct open_call *)call->data;
}

/* Returns a new use of the caller of @call, or NULL if it has none that is known. */
static struct traced_caller *get_caller(const struct call *call)
{
	struct traced_caller *caller;

	if (!call->parent || call_is_unplaced(call))
		return NULL;
	caller = open_of(call->parent)->as_caller;
	if (!caller) {
		caller = xcalloc(1, sizeof(*caller));
		event_keep(&caller->entry, &call->parent->entry.event);
		caller->parent = get_caller(call->parent);
		caller->parent_unknown = call_is_unplaced(call->parent);
		caller->users = 1;
		open_of(call->parent)->as_caller = caller;
	}
	caller->users++;
	return caller;
}

static struct hold *hold_of(struct pairs *pairs, const struct step *step)
{
	struct hold *hold = hold_new(&pairs->holds, &step->value, step->entry);

	hold->selected = step->selected;
	if (step->call) {
		hold->number = step->call->number;
		hold->parent_unknown = call_is_unplaced(step->call);
		hold->caller = step->entry->nr_frames ? NULL : get_caller(step->call);
	}
	return hold;
}

static struct pair_site *site_of(struct pairs *pairs, enum pair_role role, const struct hold *hold)
{
	const struct kft_event *entry = &hold->entry.event;
	const struct symbol *symbol = source_func(pairs->calls.ahead.source, entry);
	const struct symbol *caller = source_caller(pairs->calls.ahead.source, entry);
	u64 key = entry->caller ^ entry->func << 32;
	struct pair_site *site;

	for (; (site = map_get(&pairs->sites.by_key, key)); key++) {
		if (site->role == role && site->func == entry->func && site->symbol == symbol &&
		    site->caller == entry->caller && site->caller_symbol == caller)
			return site;
	}
	site = xcalloc(1, sizeof(*site));
	*site = (struct pair_site){ .role = role, .func = entry->func, .caller = entry->caller,
				    .symbol = symbol, .caller_symbol = caller };
	ordered_add(&pairs->sites, key, site);
	return site;
}

/* Returns why a call in @role may have gone unseen between @ns, in @epoch, and now. */
static u8 doubts_since(const struct pairs *pairs, enum pair_role role, u64 ns, u16 epoch)
{
	return (pairs->calls.gaps.until_ns > ns) << PAIR_LOST |
	       (pairs->calls.latest_epoch != epoch) << PAIR_CHANGED |
	       (pairs->unreadable_ns[role] > ns) << PAIR_UNREADABLE;
}

static u8 doubts_of(const struct pairs *pairs, const struct hold *hold)
{
	return doubts_since(pairs, PAIR_RELEASE, hold->entry.event.ns, hold->entry.event.epoch);
}

/* Counts and frees @hold. With @doubts it is not timed, since it may really be two holds. */
static void add_pair(struct pairs *pairs, struct hold *hold, u64 release_ns, u8 doubts)
{
	u64 ns = sub_or_zero(release_ns, hold->begin_ns);
	u64 wait_ns = sub_or_zero(release_ns - ns, hold->entry.event.ns);

	if (hold->selected && selection_has_duration(pairs->calls.selection, ns)) {
		struct pair_site *sums[] = { site_of(pairs, PAIR_TAKE, hold), &pairs->all };

		if (!doubts && (!pairs->all.times.count || ns > pairs->all.times.max))
			event_keep(&pairs->longest, &hold->entry.event);
		for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
			sums[i]->pairs++;
			sums[i]->early += release_ns < hold->begin_ns;
			if (doubts)
				continue;
			histogram_add(&sums[i]->times, ns);
			sums[i]->wait_ns += wait_ns;
		}
	}
	hold_free(&pairs->holds, hold);
}

static void add_early_pair(struct pairs *pairs, struct hold *hold)
{
	add_pair(pairs, hold, hold->early->begin_ns, hold->doubts);
}

/* Counts and takes over @release, which may be NULL. It has no take. */
static void add_stray(struct pairs *pairs, struct hold *release)
{
	if (release && release->selected && !pairs->calls.selection->by_duration) {
		struct pair_site *site = site_of(pairs, PAIR_RELEASE, release);

		pairs->strays++;
		site->unmatched++;
		site->uncertain += !!release->doubts;
		if (pairs->on_stray)
			pairs->on_stray(pairs, release);
		if (site->nr_kept < STRAYS_KEPT) {
			array_add(site->kept, site->nr_kept, release);
			return;
		}
	}
	hold_free(&pairs->holds, release);
}

/* The early release of @hold, if it has one, has turned out not to be its own. */
static void disown_early(struct pairs *pairs, struct hold *hold)
{
	add_stray(pairs, hold->early);
	hold->early = NULL;
}

/*
 * A release ends the newest hold of its own task, or else the newest of any. If there is none, it
 * may be of a call that has yet to return, as when a request completes while it is being submitted.
 */
static void release(struct pairs *pairs, const struct step *step)
{
	struct held_value *of = holds_find(&pairs->holds, &step->value);
	struct hold *hold = NULL, *unmatched;

	if (of)
		hold = holds_of_task(&pairs->holds, of, step->entry) ?: of->held.newest;
	/* If only its return gave the value, that may have been taken anew in the meantime. */
	while (hold && hold->older && hold->begin_ns > step->entry->ns)
		hold = hold->older;
	if (hold) {
		disown_early(pairs, hold);
		add_pair(pairs, hold, step->entry->ns, doubts_of(pairs, hold));
		return;
	}
	unmatched = hold_of(pairs, step);
	unmatched->doubts = doubts_since(pairs, PAIR_TAKE, 0, pairs->first_epoch);
	hold = unmatched->of->waiting.oldest;
	if (!hold) {
		add_stray(pairs, unmatched);
		return;
	}
	hold_move(&pairs->holds, hold, NULL);
	hold->early = unmatched;
	hold->doubts = doubts_of(pairs, hold);
}

/*
 * Begins @hold. An early release by another task may instead be that of a lock which was held
 * before the recording began. So the hold stays, until the next step with its value decides that.
 */
static void take(struct pairs *pairs, struct hold *hold, u64 ns)
{
	struct hold *newest = hold->of->held.newest;

	hold->begin_ns = ns;
	if (newest && newest->early)
		add_early_pair(pairs, newest);
	else if (newest)
		newest->doubts |= 1 << PAIR_RETAKEN;
	if (hold->early && event_task(&hold->early->entry.event) == event_task(&hold->entry.event))
		add_early_pair(pairs, hold);
	else
		hold_move(&pairs->holds, hold, &hold->of->held);
}

/* Whether @value stands for no object: NULL, an ERR_PTR() or DMA_MAPPING_ERROR. */
static bool is_nothing(const struct recorded_value *value)
{
	bool is_pointer = value->type && type_plain(value->type)->kind == TYPE_POINTER;

	if (value->kind != RECORDED_NUMBER)
		return false;
	/* A raw register counts as a pointer, but has no slot. */
	if (is_pointer && (!value->number || (value->number == ZERO_SIZE_PTR && value->slot)))
		return true;
	return value->number && -value->number <= ERRNO_MAX &&
	       (is_pointer || value->event->type == KFT_REC_EXIT);
}

/* An untyped result proves nothing: a void function leaves any value in the register. */
static bool has_failed(struct pairs *pairs, const struct step *step)
{
	struct result result;

	if (!step->exit || step->tested_result)
		return false;
	conventions_classify(pairs->conventions, pairs->calls.ahead.source, step->exit, &result);
	return result.kind == RESULT_ERROR && !result.untyped;
}

/* Reads the value of @step by the first end in @role that fits it. */
static enum recorded_result read_step(struct pairs *pairs, enum pair_role role, struct step *step)
{
	struct source *source = pairs->calls.ahead.source;

	for (size_t i = 0; i < pairs->nr_ends[role]; i++) {
		const struct pair_end *end = &pairs->ends[role][i];
		enum recorded_result result = RECORDED_VALUE;
		bool holds = true;

		if (end->condition)
			result = recorded_condition_test(end->condition, source, step->entry, NULL,
							 &holds);
		step->tested_result = result == RECORDED_AT_EXIT;
		if (step->tested_result && step->exit)
			result = recorded_condition_test(end->condition, source, step->entry,
							 step->exit, &holds);
		if (result == RECORDED_VALUE && !holds)
			continue;
		if (result == RECORDED_VALUE)
			result = recorded_expr_read(end->value, source, step->entry, step->exit,
						    &step->value);
		if (result != RECORDED_OTHER)
			return result;
	}
	return RECORDED_OTHER;
}

/* Whether a caller has the same role and value, as kvfree() has when it calls kfree(). */
static bool is_wrapped(enum pair_role role, const struct step *step)
{
	u64 hash = recorded_value_hash(&step->value);

	open_of(step->call)->has_value[role] = true;
	open_of(step->call)->hash[role] = hash;
	for (struct call *call = step->call->parent; call; call = call->parent) {
		if (open_of(call)->has_value[role] && open_of(call)->hash[role] == hash)
			return true;
	}
	return false;
}

static bool will_return(const struct step *step)
{
	return step->call && !step->exit && !(step->entry->call & KFT_CALL_INFERRED);
}

static void begin_take(struct pairs *pairs, const struct step *step)
{
	struct hold *hold = hold_of(pairs, step), *inner;

	if (will_return(step)) {
		open_of(step->call)->waiting = hold;
		hold_move(&pairs->holds, hold, &hold->of->waiting);
		return;
	}
	/* An allocator that returns what another gave it has the call site that matters. */
	inner = step->exit ? holds_of_task(&pairs->holds, hold->of, step->entry) : NULL;
	if (inner && inner->number > hold->number &&
	    event_track(&inner->entry.event) == event_track(step->entry))
		hold_free(&pairs->holds, inner);
	take(pairs, hold, (step->exit ?: step->entry)->ns);
}

static void add_step(struct pairs *pairs, enum pair_role role, struct step *step)
{
	enum recorded_result result = read_step(pairs, role, step);
	bool known = result == RECORDED_VALUE && step->value.state == VALUE_KNOWN;

	if (result == RECORDED_OTHER)
		return;
	if (result == RECORDED_AT_EXIT && will_return(step)) {
		open_of(step->call)->at_exit[role] = true;
	} else if (role == PAIR_TAKE && has_failed(pairs, step)) {
		pairs->failed += step->selected;
	} else if (known && is_nothing(&step->value)) {
		if (role == PAIR_TAKE && step->selected) {
			pairs->failed++;
			pairs->raw_zeros += step->value.type == &void_pointer_type &&
					    !step->value.number;
		}
	} else if (!known) {
		pairs->unreturned += result == RECORDED_AT_EXIT;
		pairs->unreadable += result != RECORDED_AT_EXIT;
		pairs->unreadable_ns[role] = pairs->calls.now_ns;
	} else if (!step->call || !is_wrapped(role, step)) {
		(role == PAIR_TAKE ? begin_take : release)(pairs, step);
	}
}

/* A call in both roles, such as krealloc(), releases first. */
static void add_entry(struct pairs *pairs, struct step *step)
{
	if (!pairs->entries++)
		pairs->first_epoch = step->entry->epoch;
	add_step(pairs, PAIR_RELEASE, step);
	add_step(pairs, PAIR_TAKE, step);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct step step = {
		.entry = &call->entry.event, .call = call, .selected = call->selected,
	};

	if (!call->is_gap_mark)
		add_entry((struct pairs *)calls, &step);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct step step = { .entry = event, .selected = calls->selected };

	if (event->type == KFT_REC_ENTRY)
		add_entry((struct pairs *)calls, &step);
}

static void end_wait(struct pairs *pairs, struct hold *hold, const struct step *step,
		     enum call_end how)
{
	if (how != CALL_UNFINISHED && !has_failed(pairs, step)) {
		take(pairs, hold, (step->exit ?: step->entry)->ns);
		return;
	}
	*(step->exit ? &pairs->failed : &pairs->open) += hold->selected;
	/* A call that fails may undo its own work. */
	if (hold->early && event_task(&hold->early->entry.event) != event_task(step->entry))
		disown_early(pairs, hold);
	hold_free(&pairs->holds, hold);
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct step step = {
		.entry = &call->entry.event, .exit = exit, .call = call, .selected = call->selected,
	};
	struct pairs *pairs = (struct pairs *)calls;
	struct open_call *open = open_of(call);

	for (int role = PAIR_RELEASE; role >= PAIR_TAKE; role--) {
		if (!open->at_exit[role])
			continue;
		if (exit) {
			add_step(pairs, role, &step);
		} else if (how == CALL_UNFINISHED && role == PAIR_TAKE) {
			pairs->open += call->selected;
		} else {
			pairs->unreturned++;
			pairs->unreadable_ns[role] = calls->now_ns;
		}
	}
	if (open->waiting)
		end_wait(pairs, open->waiting, &step, how);
	traced_caller_put(open->as_caller);
}

u64 pairs_age_ns(const struct pairs *pairs, const struct hold *leftover)
{
	return sub_or_zero(pairs->until_ns, leftover->begin_ns);
}

static void add_leftover(struct pairs *pairs, struct hold *hold)
{
	struct pair_site *site;

	if (!hold->selected ||
	    !selection_has_duration(pairs->calls.selection, pairs_age_ns(pairs, hold))) {
		hold_free(&pairs->holds, hold);
		return;
	}
	hold_move(&pairs->holds, hold, NULL);
	hold->doubts |= doubts_of(pairs, hold) | pairs->calls.losses.partial << PAIR_LOST;
	site = site_of(pairs, PAIR_TAKE, hold);
	array_add(site->kept, site->nr_kept, hold);
	site->unmatched++;
	site->uncertain += !!hold->doubts;
	pairs->all.unmatched++;
	pairs->all.uncertain += !!hold->doubts;
}

static int by_age(const void *a, const void *b)
{
	const struct hold *one = *(struct hold *const *)a, *other = *(struct hold *const *)b;

	return ascending(one->entry.event.ns, other->entry.event.ns) ?:
	       recorded_values_compare(one->of->value, other->of->value);
}

static void add_leftovers(struct pairs *pairs)
{
	size_t count;
	struct hold **all __free(free) = holds_list(&pairs->holds, &count);

	for (size_t i = 0; i < count; i++)
		(all[i]->early ? add_early_pair : add_leftover)(pairs, all[i]);
	for (size_t i = 0; i < pairs->sites.count; i++) {
		struct pair_site *site = pairs->sites.items[i].value;

		array_sort(site->kept, site->nr_kept, by_age);
	}
}

void pairs_read(struct pairs *pairs, struct source *source, struct selection *selection)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct open_call),
		.begin = on_begin, .end = on_end, .other = on_other,
	};
	struct conventions conventions __cleanup(conventions_free) = { 0 };
	struct frames *frames = frames_new(source);

	pairs->calls = (struct calls){
		.ops = &ops, .ahead = { .source = source, .frames = frames },
		.selection = selection,
	};
	pairs->conventions = &conventions;
	if (selection->pruning)
		selection->pruning->only_marks = true;
	calls_read(&pairs->calls);
	pairs->until_ns = calls_recorded_until(&pairs->calls);
	add_leftovers(pairs);
	pairs->conventions = NULL;
	frames_free(frames);
}

static bool free_site(void *value, void *holds)
{
	struct pair_site *site = value;

	for (size_t i = 0; i < site->nr_kept; i++)
		hold_free(holds, site->kept[i]);
	free(site->kept);
	histogram_free(&site->times);
	free(site);
	return true;
}

void pairs_free(struct pairs *pairs)
{
	ordered_sweep(&pairs->sites, free_site, &pairs->holds);
	holds_free(&pairs->holds);
	histogram_free(&pairs->all.times);
	event_forget(&pairs->longest);
	for (int role = 0; role < PAIR_ROLES; role++) {
		for (size_t i = 0; i < pairs->nr_ends[role]; i++) {
			recorded_expr_free(pairs->ends[role][i].value);
			recorded_expr_free(pairs->ends[role][i].condition);
		}
		free(pairs->ends[role]);
	}
}
