// SPDX-License-Identifier: GPL-2.0
#include "views/diff.h"
#include "views/json_view.h"
#include "views/tracepoint.h"
#include "views/values.h"

static const char *const run_keys[] = { "good", "bad" };

static const char *const kind_names[] = {
	[DIFF_ARGUMENT] = "argument", [DIFF_RESULT] = "result", [DIFF_OPEN] = "open",
	[DIFF_EXTRA] = "extra", [DIFF_MISSING] = "missing", [DIFF_OTHER] = "other",
	[DIFF_LOOP] = "loop", [DIFF_UNSURE] = "register", [DIFF_CHANCE] = "interrupt",
	[DIFF_HIDDEN] = "hidden",
};

static void write_node(struct json *json, const char *key, struct shown_node node)
{
	static const char *const types[] = { "call", "handoff", "event", "task" };

	json_object(json, key);
	json_string(json, "type", types[node.node->kind]);
	json_u64(json, "ts", source_elapsed_ns(node.source, node.entry->ns));
	json_task(json, node.entry, task_name(node.entry));
	if (node.node->kind == NODE_EVENT) {
		json_tracepoint_or_log(json, node.source, node.entry);
	} else if (node.node->kind == NODE_CALL) {
		json_put_symbol(json, source_func(node.source, node.entry), node.entry->func);
		json_u64_or_null(json, "call", node.spot->call, node.spot->call);
		json_args(json, node.source, node.entry);
	} else {
		json_string(json, "name", node.label);
	}
	if (node.spot->request)
		json_u64(json, "request", node.spot->request);
	if (node.exit)
		json_result(json, node.source, node.exit);
	json_flag(json, "open", node.node->flags & NODE_OPEN);
	json_end_object(json);
}

static void write_children(struct json *json, const char *key, const struct diff *diff,
			   const struct diff_pair *parent, int side, u32 first, u32 end)
{
	json_array(json, key);
	for (u32 i = first; i < end; i++)
		write_node(json, NULL, shown_child(diff, parent, side, i));
	json_end_array(json);
}

static void write_path(struct json *json, const struct diff *diff, const struct diff_pair *parent)
{
	size_t count;
	const struct diff_pair **path __free(free) = shown_path(parent, &count);

	json_array(json, "path");
	for (size_t i = 0; i < count; i++) {
		if (diff_node(&diff->trees, path[i]->nodes[BAD])->kind == NODE_TASK)
			continue;
		json_object(json, NULL);
		for (int side = GOOD; side <= BAD; side++) {
			if (path[i]->nodes[side])
				write_node(json, run_keys[side], shown_pair(diff, path[i], side));
			else
				json_null(json, run_keys[side]);
		}
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_values(struct json *json, struct diff *diff, const struct difference *difference)
{
	const struct shown_node nodes[2] = {
		shown_child(diff, difference->parent, GOOD, difference->first[GOOD]),
		shown_child(diff, difference->parent, BAD, difference->first[BAD]),
	};
	size_t count;
	struct unequal_value *values __free(free) =
		unequal_values(diff, nodes, difference->kind == DIFF_RESULT, &count);

	json_array(json, "values");
	for (size_t i = 0; i < count; i++) {
		json_object(json, NULL);
		json_string(json, "name", values[i].name);
		for (int side = GOOD; side <= BAD; side++)
			print_diff_item(json_item(json, run_keys[side]), json, &nodes[side],
					&values[i].items[side]);
		json_flag(json, "raw", values[i].items[GOOD].field.is_raw);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_rounds(struct json *json, const u32 rounds[2])
{
	json_u64(json, "good_rounds", rounds[GOOD]);
	json_u64(json, "bad_rounds", rounds[BAD]);
}

static void write_difference(struct json *json, struct diff *diff,
			     const struct difference *difference)
{
	const struct diff_pair *parent = difference->parent;
	const u32 *first = difference->first, *count = difference->count;
	const struct kft_event *place = shown_place(diff, difference).entry;
	u32 before, after;

	json_begin_line(json, "difference");
	json_string(json, "kind", kind_names[difference->kind]);
	json_string(json, "func", shown_child(diff, parent, !!count[BAD], first[!!count[BAD]]).label);
	json_flag(json, "first_call", difference->shown & SHOWN_CALL);
	json_flag(json, "failure", difference->shown & SHOWN_FAILURE);
	json_u64(json, "ts", difference->ns);
	json_task(json, place, task_name(place));
	if (difference->kind <= DIFF_RESULT)
		write_values(json, diff, difference);
	if (difference->kind == DIFF_LOOP)
		write_rounds(json, difference->rounds);
	write_path(json, diff, parent);
	for (int side = GOOD; side <= BAD; side++) {
		write_children(json, run_keys[side], diff, parent, side, first[side],
			       first[side] + MIN(count[side], SHOWN_MAX));
		json_u64(json, side == GOOD ? "good_count" : "bad_count", count[side]);
	}
	diff_context(diff, difference, &before, &after);
	write_children(json, "before", diff, parent, BAD, before, first[BAD]);
	write_children(json, "after", diff, parent, BAD, first[BAD] + count[BAD], after);
	json_end_line(json);
}

static void write_tally(struct json *json, const struct diff *diff, const struct tally *tally)
{
	const struct diff_values *values = &diff->trees.values;

	json_begin_line(json, diff_kind_counts(diff, tally->kind) ? "count" : "note");
	json_string(json, "kind", kind_names[tally->kind]);
	json_string(json, "func", diff_name(values, tally->label));
	json_string(json, diff_kind_has_value(tally->kind) ? "value" : "caller",
		    tally->detail ? diff_name(values, tally->detail) : NULL);
	json_u64(json, "count", tally->count);
	if (tally->kind == DIFF_LOOP)
		write_rounds(json, tally->rounds);
	else if (tally->kind > DIFF_UNSURE)
		json_string(json, "only_in", run_keys[tally->side]);
	json_end_line(json);
}

static void write_summary(struct json *json, const struct diff *diff)
{
	const struct diff_values *values = &diff->trees.values;

	json_begin_line(json, "summary");
	json_u64(json, "differences", diff->total);
	for (int side = GOOD; side <= BAD; side++) {
		const struct diff_run *run = &diff->trees.runs[side];

		json_object(json, run_keys[side]);
		json_string(json, "file", run->path);
		json_u64(json, "calls", run->calls);
		json_u64(json, "gaps", run->losses.gaps);
		json_u64(json, "lost", run->losses.lost);
		json_u64(json, "unplaced", run->unplaced);
		json_u64(json, "housekeeping", run->housekeeping);
		json_bool(json, "partial", run->losses.partial);
		json_end_object(json);
	}
	json_array(json, "varying");
	for (size_t i = 0; i < values->guessed.count; i++) {
		const struct guessed *guessed = values->guessed.items[i].value;

		if (guessed_differs(guessed))
			json_string(json, NULL, diff_name(values, guessed->name));
	}
	json_end_array(json);
	json_end_line(json);
}

void view_diff_json(struct diff *diff, struct writer *out)
{
	struct json json = { .out = out };

	for (size_t i = 0; i < diff->nr_kept && !out->error; i++)
		write_difference(&json, diff, &diff->kept[i]);
	for (size_t i = 0; i < diff->tallies.count; i++)
		write_tally(&json, diff, diff->tallies.items[i].value);
	write_summary(&json, diff);
}
