// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "views/diff.h"
#include "views/request_text.h"
#include "views/text.h"
#include "views/tracepoint.h"
#include "views/values.h"

#define COLOUR_GOOD	"\033[32m"

/* A longer path is shown by its two ends. */
#define PATH_HEAD	8
#define PATH_TAIL	24

#define VALUES_LISTED	6
#define TALLIES_LISTED	10

struct text {
	struct diff *diff;
	struct writer *out;
	bool colour;
	unsigned int indent;
};

static const char *const run_names[] = { "GOOD", "BAD" };

static void begin_line(const struct text *text, char sign)
{
	if (text->colour && sign != ' ')
		put_string(text->out, sign == '-' ? COLOUR_GOOD : COLOUR_ALARM);
	put_char(text->out, sign);
	put_spaces(text->out, 1 + 2 * text->indent);
}

static void end_line(const struct text *text, char sign)
{
	put_string(text->out, text->colour && sign != ' ' ? COLOUR_OFF "\n" : "\n");
}

static void put_head(struct writer *out, const struct shown_node *node)
{
	switch (node->node->kind) {
	case NODE_CALL:
		put_symbol(out, source_func(node->source, node->entry), node->entry->func);
		if (!put_args(out, node->source, node->entry))
			put_string(out, "()");
		break;
	case NODE_HANDOFF:
		writer_printf(out, "--> %s", node->label);
		break;
	case NODE_EVENT:
		put_string(out, "/* ");
		put_tracepoint_or_log(out, node->source, node->entry);
		put_string(out, " */");
		break;
	default:
		put_string(out, "task ");
		put_task_name(out, node->entry->comm, node->entry->tid);
	}
}

static void put_ending(struct writer *out, const struct shown_node *node)
{
	if (node->exit)
		put_result(out, " = ", node->source, node->exit);
	else if (node->node->kind == NODE_HANDOFF && node->spot->state == HANDOFF_CANCELLED)
		put_string(out, " /* cancelled */");
	else if (node->node->flags & NODE_OPEN)
		put_string(out, node->node->kind == NODE_CALL ? " /* never returned */" :
								" /* never ran */");
}

static void put_children(const struct text *text, char sign, const struct diff_pair *parent,
			 u32 first, u32 end)
{
	for (u32 i = first; i < end; i++) {
		struct shown_node node = shown_child(text->diff, parent, sign != '-', i);

		begin_line(text, sign);
		put_head(text->out, &node);
		put_string(text->out, node.has_children ? " {...}" : "");
		put_ending(text->out, &node);
		end_line(text, sign);
	}
}

/* Prints a call on the path, with its result if that is an error or is not GOOD's. */
static void put_caller(const struct text *text, const struct diff_pair *pair)
{
	struct shown_node nodes[2] = { [BAD] = shown_pair(text->diff, pair, BAD) };
	char sign = pair->nodes[GOOD] ? ' ' : '+';
	size_t unequal = 0;

	if (pair->nodes[GOOD]) {
		nodes[GOOD] = shown_pair(text->diff, pair, GOOD);
		free(unequal_values(text->diff, nodes, true, &unequal));
	}
	begin_line(text, sign);
	put_head(text->out, &nodes[BAD]);
	put_string(text->out, " {");
	if (nodes[BAD].exit && (unequal || nodes[BAD].node->flags & NODE_FAILED)) {
		put_result(text->out, " /* = ", nodes[BAD].source, nodes[BAD].exit);
		if (unequal)
			put_result(text->out, ", but in GOOD ", nodes[GOOD].source, nodes[GOOD].exit);
		put_string(text->out, " */");
	}
	end_line(text, sign);
}

static void put_path(struct text *text, const struct diff_pair *parent)
{
	size_t count;
	const struct diff_pair **path __free(free) = shown_path(parent, &count);

	text->indent = 0;
	for (size_t i = 0; i < count; i++) {
		if (diff_node(&text->diff->trees, path[i]->nodes[BAD])->kind == NODE_TASK)
			continue;
		if (i == PATH_HEAD && count > PATH_HEAD + PATH_TAIL + 1) {
			begin_line(text, ' ');
			writer_printf(text->out, "... %zu more levels\n", count - PATH_TAIL - i);
			i = count - PATH_TAIL;
		}
		put_caller(text, path[i]);
		text->indent++;
	}
}

static void put_unequal(const struct text *text, const struct difference *difference)
{
	const struct shown_node nodes[2] = {
		shown_child(text->diff, difference->parent, GOOD, difference->first[GOOD]),
		shown_child(text->diff, difference->parent, BAD, difference->first[BAD]),
	};
	size_t count;
	struct unequal_value *values __free(free) =
		unequal_values(text->diff, nodes, difference->kind == DIFF_RESULT, &count);

	for (size_t i = 0; i < MIN(count, VALUES_LISTED); i++) {
		writer_printf(text->out, "%s is ", values[i].name);
		for (int side = GOOD; side <= BAD; side++) {
			print_diff_item(text->out, NULL, &nodes[side], &values[i].items[side]);
			put_string(text->out, side == GOOD ? " in GOOD and " : " in BAD");
		}
		put_string(text->out, values[i].items[GOOD].field.is_raw ?
			   " (a raw register)\n" : "\n");
	}
	if (count > VALUES_LISTED)
		writer_printf(text->out, "and %zu more values differ\n", count - VALUES_LISTED);
}

static const char *label_at(const struct text *text, const struct difference *difference, int side)
{
	return shown_child(text->diff, difference->parent, side, difference->first[side]).label;
}

static void put_what(const struct text *text, const struct difference *difference)
{
	int side = !!difference->count[BAD];
	struct shown_node node = shown_child(text->diff, difference->parent, side,
					     difference->first[side]);
	static const char *const nouns[] = { "call of", "hand-off,", "event,", "task," };
	const char *noun = nouns[node.node->kind];
	struct writer *out = text->out;

	switch (difference->kind) {
	case DIFF_ARGUMENT:
		writer_printf(out, "another argument of %s", node.label);
		break;
	case DIFF_RESULT:
		writer_printf(out, "another result of %s", node.label);
		break;
	case DIFF_OPEN:
		writer_printf(out, "%s never %s", node.label,
			      node.node->kind == NODE_CALL ? "returned" : "ran");
		break;
	case DIFF_OTHER:
		writer_printf(out, "another call, %s in place of %s", node.label,
			      label_at(text, difference, GOOD));
		break;
	case DIFF_LOOP:
		writer_printf(out, "a loop of %s, with %u rounds in GOOD and %u in BAD", node.label,
			      difference->rounds[GOOD], difference->rounds[BAD]);
		break;
	default:
		writer_printf(out, "%s %s %s", side ? "an extra" : "a missing", noun, node.label);
	}
}

static void put_title(const struct text *text, const struct difference *difference, size_t nth)
{
	struct shown_node place = shown_place(text->diff, difference);
	struct writer *out = text->out;

	put_string(out, text->colour ? "\n" COLOUR_NAME : "\n");
	if (!nth)
		put_string(out, "The runs first part at ");
	else if (difference->shown & SHOWN_FAILURE)
		put_string(out, "A failure that only BAD has begins at ");
	else if (difference->shown & SHOWN_FIRST)
		writer_printf(out, "Difference %zu is ", nth + 1);
	else
		put_string(out, "The calls first differ at ");
	put_what(text, difference);
	put_string(out, text->colour ? COLOUR_OFF "\n" : "\n");
	if (!nth && difference->shown & SHOWN_FAILURE)
		put_string(out, "a failure that only BAD has begins here\n");
	if (difference->kind <= DIFF_RESULT)
		put_unequal(text, difference);
	put_string(out, "in ");
	put_actor(out, place.entry, event_context(place.entry));
	if (place.spot->request && place.node->kind != NODE_TASK)
		writer_printf(out, ", request %llu", place.spot->request);
	put_time(out, ", ", difference->ns);
	writer_printf(out, " into %s\n\n", run_names[place.source == text->diff->trees.runs[BAD].source]);
}

static void put_difference(struct text *text, const struct difference *difference, size_t nth)
{
	const struct diff_pair *parent = difference->parent;
	u32 first, end;

	put_title(text, difference, nth);
	put_path(text, parent);
	diff_context(text->diff, difference, &first, &end);
	if (first && parent->parent) {
		begin_line(text, ' ');
		writer_printf(text->out, "... %u earlier\n", first);
	}
	put_children(text, parent->nodes[GOOD] ? ' ' : '+', parent, first, difference->first[BAD]);
	for (int side = GOOD; side <= BAD; side++) {
		u32 at = difference->first[side], count = difference->count[side];

		put_children(text, "-+"[side], parent, at, at + MIN(count, SHOWN_MAX));
		if (count <= SHOWN_MAX)
			continue;
		begin_line(text, "-+"[side]);
		writer_printf(text->out, "... %u more", count - SHOWN_MAX);
		end_line(text, "-+"[side]);
	}
	put_children(text, parent->nodes[GOOD] ? ' ' : '+', parent,
		     difference->first[BAD] + difference->count[BAD], end);
}

static void put_tally(const struct text *text, const struct tally *tally)
{
	static const char *const words[] = {
		[DIFF_RESULT] = "result", [DIFF_ARGUMENT] = "argument", [DIFF_OPEN] = "never ended",
		[DIFF_EXTRA] = "extra", [DIFF_MISSING] = "missing", [DIFF_OTHER] = "other call",
		[DIFF_LOOP] = "loop", [DIFF_UNSURE] = "register", [DIFF_CHANCE] = "interrupt",
		[DIFF_HIDDEN] = "hidden",
	};
	const struct diff_values *values = &text->diff->trees.values;
	struct writer *out = text->out;

	writer_printf(out, "%7llu  %-11s  %s", tally->count, words[tally->kind],
		      diff_name(values, tally->label));
	if (tally->detail)
		writer_printf(out, "%s%s", diff_kind_has_value(tally->kind) ? ":" : " in ",
			      diff_name(values, tally->detail));
	if (tally->kind == DIFF_LOOP)
		writer_printf(out, ": %s%u round%s in GOOD, %u in BAD",
			      tally->count > 1 ? "at first " : "", tally->rounds[GOOD],
			      plural(tally->rounds[GOOD]), tally->rounds[BAD]);
	else if (tally->kind == DIFF_UNSURE)
		put_string(out, ": it has no type, and may be unused");
	else if (tally->kind == DIFF_CHANCE)
		writer_printf(out, ": it may have landed on another task in %s",
			      run_names[!tally->side]);
	else if (tally->kind == DIFF_HIDDEN)
		writer_printf(out, ": %s has a gap there, or ends", run_names[!tally->side]);
	put_char(out, '\n');
}

/* Lists the tallies of the kinds that @count as differences, or of the others. */
static void put_tallies(const struct text *text, bool count, const char *title)
{
	const struct diff *diff = text->diff;
	u64 most = MAX(diff->wanted, TALLIES_LISTED), listed = 0, of_kind[DIFF_HIDDEN + 1] = { 0 };
	u64 left_out = 0;

	for (size_t i = 0; i < diff->tallies.count; i++) {
		const struct tally *tally = diff->tallies.items[i].value;

		if (diff_kind_counts(diff, tally->kind) != count)
			continue;
		if (!listed)
			put_string(text->out, title);
		/* Many of one kind must not hide that there is another. */
		if (of_kind[tally->kind]++ && listed >= most) {
			left_out++;
			continue;
		}
		put_tally(text, tally);
		listed++;
	}
	if (left_out)
		writer_printf(text->out, "%7s  and %llu more such line%s\n", "", left_out,
			      plural(left_out));
}

static void put_guessed(const struct text *text)
{
	const struct diff_values *values = &text->diff->trees.values;
	size_t listed = 0;

	for (size_t i = 0; i < values->guessed.count; i++) {
		const struct guessed *guessed = values->guessed.items[i].value;

		if (guessed_differs(guessed))
			writer_printf(text->out, "%s%s", listed++ ? ", " :
				      "\nThese differ, but are expected to (see --compare):\n  ",
				      diff_name(values, guessed->name));
	}
	put_string(text->out, listed ? "\n" : "");
}

static void put_run_line(const struct text *text, int side)
{
	const struct diff_run *run = &text->diff->trees.runs[side];
	struct writer *out = text->out;

	put_string(out, side == GOOD ? "--- GOOD " : "+++ BAD  ");
	put_escaped(out, run->path, strlen(run->path), 0);
	writer_printf(out, ": %llu call%s", run->calls, plural(run->calls));
	/* A cut counts as a gap without events. */
	if (run->losses.lost || run->losses.gaps > run->losses.partial)
		writer_printf(out, "; %llu gap%s of %llu events, which could not be compared",
			      run->losses.gaps, plural(run->losses.gaps), run->losses.lost);
	if (run->losses.partial)
		put_string(out, "; cut off or damaged");
	if (run->unplaced)
		writer_printf(out, "; %llu more left out, since their callers were lost",
			      run->unplaced);
	if (run->housekeeping)
		writer_printf(out, "; %llu more left out as interrupt or scheduler code",
			      run->housekeeping);
	put_char(out, '\n');
}

static bool has_losses(const struct diff_run *run)
{
	return run->losses.gaps || run->losses.partial || run->unplaced;
}

void view_diff_text(struct diff *diff, bool colour, struct writer *out)
{
	const struct diff_run *runs = diff->trees.runs;
	struct text text = { diff, out, .colour = colour };

	put_run_line(&text, GOOD);
	put_run_line(&text, BAD);
	if (!diff->total)
		writer_printf(out, "\nThe runs do not part%s.\n",
			      has_losses(&runs[GOOD]) || has_losses(&runs[BAD]) ?
			      " in what could be compared" : "");
	for (size_t i = 0; i < diff->nr_kept && !out->error; i++)
		put_difference(&text, &diff->kept[i], i);
	if (diff->total > diff->nr_kept) {
		char *title __free(free) = xasprintf("\n%llu differences in all (see --first and --ignore):\n",
						     diff->total);

		put_tallies(&text, true, title);
	}
	put_tallies(&text, false, "\nNot counted as differences:\n");
	put_guessed(&text);
}
