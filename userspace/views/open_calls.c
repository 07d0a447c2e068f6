// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "base/number.h"
#include "calls/open_calls.h"
#include "views/json_view.h"
#include "views/open_calls.h"
#include "views/request_text.h"
#include "views/source_lines.h"
#include "views/text.h"
#include "views/totals.h"

/* The module's list is taken just after the end of a recording, which is no news. */
#define NOTABLY_LATER_NS	1000000000

#define TASK_COLUMNS	24

/* On a narrow terminal, deeper calls are not indented further. */
#define NARROW_LEVELS	16

struct open_call {
	struct kept_event entry;
	u64 number, request;
	bool uncertain;
};

struct open_calls {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct open_call **all;
	size_t count;
	u64 until_ns;		/* 0 before the end of the trace */
};

static struct open_call *add(struct open_calls *open, const struct kft_event *entry)
{
	struct open_call *call = xcalloc(1, sizeof(*call));

	event_keep(&call->entry, entry);
	array_add(open->all, open->count, call);
	return call;
}

static void add_call(struct calls *calls, struct call *call, bool certain)
{
	struct open_call *added;

	if (!call->selected)
		return;
	added = add((struct open_calls *)calls, &call->entry.event);
	added->number = call->number;
	added->request = calls->follows ? call->request->number : 0;
	added->uncertain = !certain;
}

/* A call can be given up before the end, after a gap or because there are too many tasks. */
static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	const struct kft_event *entry = &call->entry.event;

	if (((struct open_calls *)calls)->until_ns || exit)
		return;
	if (entry->call & KFT_CALL_OPEN)
		add_call(calls, call, true);
	else if (how == CALL_UNFINISHED && call->doubt &&
		 !open_list_covers(&calls->ahead.source->open, entry))
		add_call(calls, call, false);
}

/* A trace without a graph has the calls of its roots and its triggers' functions in the list. */
static void on_other(struct calls *calls, const struct kft_event *event)
{
	if (event->type == KFT_REC_ENTRY && event->call & KFT_CALL_OPEN && calls->selected)
		add((struct open_calls *)calls, event);
}

static u64 age_of(const struct open_calls *open, const struct open_call *call)
{
	return sub_or_zero(open->until_ns, call->entry.event.ns);
}

static void free_call(struct open_call *call)
{
	event_forget(&call->entry);
	free(call);
}

static const struct kft_event *entry_at(const void *item)
{
	return &(*(struct open_call *const *)item)->entry.event;
}

static int oldest_first(const void *one, const void *other)
{
	const struct kft_event *a = entry_at(one), *b = entry_at(other);

	return ascending(a->ns, b->ns) ?: ascending(a->depth, b->depth) ?:
	       ascending(a->tid, b->tid);
}

static int as_backtraces(const void *one, const void *other)
{
	return ascending(event_task(entry_at(one)), event_task(entry_at(other))) ?:
	       -oldest_first(one, other);
}

static void collect(struct open_calls *open, struct source *source, struct view_options *options)
{
	static const struct calls_ops ops = { .end = on_end, .other = on_other };
	size_t kept = 0;

	*open = (struct open_calls){ .calls = view_calls(source, options) };
	open->calls.ops = &ops;
	while (calls_next(&open->calls))
		;
	open->until_ns = calls_recorded_until(&open->calls) ?: 1;
	calls_visit_unreturned(&open->calls, add_call);
	calls_finish(&open->calls);
	options->losses = open->calls.losses;
	for (size_t i = 0; i < open->count; i++) {
		if (selection_has_duration(&options->selection, age_of(open, open->all[i])))
			open->all[kept++] = open->all[i];
		else
			free_call(open->all[i]);
	}
	open->count = kept;
	if (!source->info.graph && !open->count)
		complain("only a call graph shows which calls are open; trace with --graph or -g");
}

static void write_json(const struct open_calls *open, struct source *source,
		       struct view_options *options, struct writer *out)
{
	struct json_view view = { .json.out = out, .source = source, .lines = options->lines };
	struct json *json = &view.json;

	json_write_header(json, source);
	for (size_t i = 0; i < open->count; i++) {
		const struct open_call *call = open->all[i];
		const struct kft_event *entry = &call->entry.event;

		json_begin_event(&view, "open", entry);
		json_put_entry(&view, entry);
		json_u64_or_null(json, "call", call->number, call->number);
		if (open->calls.follows)
			json_u64_or_null(json, "request", call->request, call->request);
		json_u64(json, "open_ns", age_of(open, call));
		json_flag(json, "uncertain", call->uncertain);
		json_flag(json, "returned_since", entry->call & KFT_CALL_OVER);
		json_flag(json, "values_lost", entry->call & KFT_CALL_NO_VALUES);
		json_end_event(&view, entry);
	}
}

static void put_note(struct text_view *view, bool applies, const char *note)
{
	if (!applies)
		return;
	put_colour(view, view->out, COLOUR_NOTE);
	writer_printf(view->out, " [%s]", note);
	put_colour(view, view->out, COLOUR_OFF);
}

static void put_call(struct text_view *view, const struct open_call *call)
{
	const struct kft_event *entry = &call->entry.event;
	struct writer *out = view->out;

	text_put_function(view, out, entry);
	text_put_args(view, out, entry, "");
	put_string(out, " <-");
	put_symbol(out, source_caller(view->source, entry), entry->caller);
	put_call_site(out, caller_line_info(view->options->lines, view->source, entry));
	put_note(view, kft_event_level(entry), level_name(kft_event_level(entry)));
	put_note(view, entry->call & KFT_CALL_NO_VALUES, "fetched values lost");
	put_note(view, entry->call & KFT_CALL_OVER, "returned since");
	put_note(view, call->uncertain, "uncertain: its return may be in a gap or a pause");
}

static void write_title(struct text_view *view, const struct open_calls *open)
{
	u64 later_ns = sub_or_zero(view->source->open.read_ns, open->until_ns);
	struct writer *out = view->out;

	writer_printf(out, "# %zu call%s open at the end of the trace\n", open->count,
		      open->count == 1 ? " was" : "s were");
	if (later_ns >= NOTABLY_LATER_NS && open->count) {
		put_time(out, "# Recording had stopped ", later_ns);
		put_string(out, " before they were listed. Any that returned meanwhile is marked.\n");
	}
	if (open->count && view_is_narrow(view->options))
		put_string(out, "# OPEN FOR  CALL\n");
	else if (open->count)
		writer_printf(out, "#%9s  %-*s %s\n", "OPEN FOR", TASK_COLUMNS, "TASK-TID", "CALL");
}

static void write_line(struct text_view *view, const struct open_calls *open, size_t index)
{
	const struct open_call *call = open->all[index];
	const struct kft_event *entry = &call->entry.event;
	char age[NUMBER_MAX], task[128];
	struct writer name = writer_on(task, sizeof(task));

	put_task_name(&name, entry->comm, entry->tid);
	if (view_is_narrow(view->options) &&
	    (!index || event_task(entry) != event_task(entry_at(&open->all[index - 1]))))
		writer_printf(view->out, "# %.*s:\n", (int)writer_offset(&name), task);
	writer_printf(view->out, "%10s  ", duration_text(age_of(open, call), age));
	if (view_is_narrow(view->options))
		put_spaces(view->out, MIN(entry->depth, NARROW_LEVELS));
	else
		writer_printf(view->out, "%-*.*s %*s", TASK_COLUMNS, (int)writer_offset(&name), task,
			      2 * MIN(entry->depth, KFT_LISTED_DEPTH), "");
	put_call(view, call);
	text_end_line(view, view->out, entry, 1);
}

void view_open(struct source *source, struct view_options *options, bool json, struct writer *out)
{
	struct text_view view = { .source = source, .options = options, .out = out };
	struct open_calls open;

	collect(&open, source, options);
	array_sort(open.all, open.count, oldest_first);
	if (json)
		write_json(&open, source, options, out);
	else
		write_title(&view, &open);
	for (size_t i = 0; !json && i < open.count; i++)
		write_line(&view, &open, i);
	array_free(open.all, open.count, free_call);
}

size_t view_open_backtraces(struct source *source, struct view_options *options,
			    struct writer *out)
{
	struct text_view view = { .source = source, .options = options, .out = out };
	struct open_calls open;

	collect(&open, source, options);
	array_sort(open.all, open.count, as_backtraces);
	for (size_t i = 0; i < open.count; i++) {
		const struct kft_event *entry = entry_at(&open.all[i]);

		if (!i || event_task(entry) != event_task(entry_at(&open.all[i - 1]))) {
			put_task_name(out, entry->comm, entry->tid);
			put_string(out, ":\n");
		}
		put_string(out, " => ");
		put_call(&view, open.all[i]);
		put_time(out, ", open for ", age_of(&open, open.all[i]));
		put_char(out, '\n');
	}
	array_free(open.all, open.count, free_call);
	return open.count;
}
