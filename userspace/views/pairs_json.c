// SPDX-License-Identifier: GPL-2.0
/* The lines of "profile --pair --json". */
#include "views/json_view.h"
#include "views/pairs.h"
#include "views/values.h"

static void put_call_site(struct json *json, const struct symbol *caller, u64 address)
{
	json_symbol(json, "caller", caller, address);
	json_hex(json, "call_site", address);
}

static void put_traced_callers(struct json *json, struct source *source, const struct hold *hold)
{
	const struct kft_event *entry = &hold->entry.event;
	bool cut = hold->parent_unknown;

	json_array(json, "stack");
	for (const struct traced_caller *caller = hold->caller;; caller = caller->parent) {
		json_object(json, NULL);
		json_put_symbol(json, source_func(source, entry), entry->func);
		json_args(json, source, entry);
		json_end_object(json);
		if (has_untraced_caller(source, entry, caller)) {
			json_object(json, NULL);
			json_put_symbol(json, source_caller(source, entry), entry->caller);
			json_end_object(json);
		}
		if (!caller)
			break;
		entry = &caller->entry.event;
		cut = caller->parent_unknown;
	}
	json_end_array(json);
	json_bool(json, "stack_traced", true);
	json_flag(json, "stack_cut", cut);
}

void pairs_write_unmatched(struct pairs *pairs, enum pair_role role, const struct hold *hold,
			   struct writer *out)
{
	static const char *const doubt_keys[PAIR_DOUBTS] = {
		[PAIR_LOST] = "events_lost", [PAIR_CHANGED] = "tracing_changed",
		[PAIR_UNREADABLE] = "value_unknown", [PAIR_RETAKEN] = "taken_again",
	};
	struct source *source = pairs->calls.ahead.source;
	struct json_view view = { .json.out = out, .source = source };
	const struct kft_event *entry = &hold->entry.event;
	struct json *json = &view.json;

	json_begin_event(&view, "unmatched", entry);
	json_string(json, "side", role == PAIR_TAKE ? "left" : "right");
	json_put_symbol(json, source_func(source, entry), entry->func);
	put_call_site(json, source_caller(source, entry), entry->caller);
	json_u64_or_null(json, "call", hold->number, hold->number);
	json_recorded_as(json, source, hold->of->value, "value_names");
	if (role == PAIR_TAKE)
		json_u64(json, "held_ns", pairs_age_ns(pairs, hold));
	json_bool(json, "uncertain", hold->doubts);
	for (int doubt = 0; doubt < PAIR_DOUBTS; doubt++)
		json_flag(json, doubt_keys[doubt], hold->doubts >> doubt & 1);
	json_args(json, source, entry);
	json_put_attachments(&view, entry);
	if (!entry->frames || entry->stack_flags & KFT_STACK_SHED)
		put_traced_callers(json, source, hold);
	json_end_line(json);
}

static void put_sums(struct json *json, const struct pairs *pairs, struct pair_site *site)
{
	json_u64(json, "count", site->pairs);
	json_u64(json, "timed", site->times.count);
	json_u64(json, "early", site->early);
	for_each_hold_column(column)
		json_time(json, column_keys[column], pair_site_time(site, column));
	json_time(json, "mean_wait_ns", pair_site_wait(pairs, site));
	json_u64(json, "leftovers", site->unmatched);
	json_u64(json, "uncertain", site->uncertain);
}

void pairs_write_json(struct pairs *pairs, struct pair_site **sites, struct writer *out)
{
	struct json json = { .out = out };
	struct pair_site **site;

	json_begin_line(&json, "pairs");
	put_sums(&json, pairs, &pairs->all);
	json_u64(&json, "unmatched_releases", pairs->strays);
	json_u64(&json, "failed", pairs->failed);
	json_u64(&json, "open", pairs->open);
	json_u64(&json, "left_out", pairs->unreturned + pairs->unreadable);
	json_array(&json, "sites");
	for (site = sites; *site && (*site)->role == PAIR_TAKE; site++) {
		json_object(&json, NULL);
		json_put_symbol(&json, (*site)->symbol, (*site)->func);
		put_call_site(&json, (*site)->caller_symbol, (*site)->caller);
		put_sums(&json, pairs, *site);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_line(&json);
	for (site = sites; *site && (*site)->role == PAIR_TAKE; site++) {
		for (size_t i = 0; i < (*site)->nr_kept; i++)
			pairs_write_unmatched(pairs, PAIR_TAKE, (*site)->kept[i], out);
	}
}
