// SPDX-License-Identifier: GPL-2.0
#include "base/number.h"
#include "import/gpu_profile.h"
#include "import/survey.h"
#include "trace/event.h"
#include "trace/marker.h"

#define OPEN_RANGES_MAX		256
#define MARKER_NAMES_MAX	1000000

struct pass {
	struct survey *survey;
	struct source *source;
	struct time_span wanted;
	size_t nr_names;
};

static struct surveyed_task *task_of(struct survey *survey, const struct kft_event *event)
{
	u64 key = thread_key(event->pid, event->tid);
	struct surveyed_task *task = map_get(&survey->tasks.by_key, key);

	if (!task && survey->tasks.count < PROFILE_THREADS_MAX) {
		task = xcalloc(1, sizeof(*task));
		task->pid = event->pid;
		task->tid = event->tid;
		ordered_add(&survey->tasks, key, task);
	}
	if (task)
		memcpy(task->comm, event->comm, sizeof(task->comm));
	return task;
}

static void add_anchor(struct pass *pass, struct surveyed_task *task, struct anchor anchor)
{
	if ((u64)anchor.end_ns + SEARCH_NS < pass->wanted.first_ns ||
	    (u64)anchor.start_ns > pass->wanted.last_ns + SEARCH_NS ||
	    pass->survey->nr_anchors == ANCHORS_MAX)
		return;
	pass->survey->nr_anchors++;
	array_add(task->anchors.all, task->anchors.count, anchor);
}

static bool is_of_ioctl(struct source *source, const struct kft_event *event)
{
	const struct symbol *symbol;

	if (event->type == KFT_REC_TRACEPOINT)
		return strstr(tracepoint_of(&source->tracepoints, event)->short_name, "_ioctl");
	if (event->type != KFT_REC_EXIT &&
	    (!event_is_entry(event) || event->call & KFT_CALL_RETURNS))
		return false;
	symbol = source_func(source, event);
	return symbol && strstr(symbol->name, "ioctl");
}

/* An ioctl passes through several functions that are named so, and the outermost counts. */
static void add_ioctl(struct pass *pass, struct surveyed_task *task, const struct kft_event *event)
{
	u64 start_ns = sub_or_zero(event->ns, event->duration_ns);
	struct anchors *anchors = &task->anchors;

	while (anchors->count && anchors->all[anchors->count - 1].key == ANCHOR_IOCTL &&
	       anchors->all[anchors->count - 1].end_ns > (s64)start_ns) {
		anchors->count--;
		pass->survey->nr_anchors--;
	}
	add_anchor(pass, task, (struct anchor){ (s64)start_ns, (s64)event->ns, ANCHOR_IOCTL });
}

static void add_name(struct pass *pass, struct surveyed_task *task, u64 key)
{
	if (map_get(&task->markers, key) || pass->nr_names++ >= MARKER_NAMES_MAX)
		return;
	map_put(&task->markers, key, task);
	map_put(&pass->survey->markers, key, task);
}

static void add_marker(struct pass *pass, struct surveyed_task *task, const struct kft_event *event)
{
	struct marker marker = marker_parse(event->text, event->text_size);
	u64 key = marker_key(marker.name, marker.name_size);
	struct anchors *open = &task->open;

	if (marker.kind == MARKER_TEXT)
		add_name(pass, task, key);
	if (marker.kind == MARKER_BEGIN && open->count < OPEN_RANGES_MAX)
		array_add(open->all, open->count, (struct anchor){ (s64)event->ns, 0, key });
	for (size_t i = open->count; marker.kind == MARKER_END && i--;) {
		if (open->all[i].key != key)
			continue;
		add_anchor(pass, task,
			   (struct anchor){ open->all[i].start_ns, (s64)event->ns, key });
		add_name(pass, task, key);
		memmove(open->all + i, open->all + i + 1, (--open->count - i) * sizeof(*open->all));
		return;
	}
}

static int by_start(const void *a, const void *b)
{
	return ascending((u64)((const struct anchor *)a)->start_ns,
			 (u64)((const struct anchor *)b)->start_ns);
}

static int by_nested_id(const void *one, const void *other)
{
	const struct nested_id *a = one, *b = other;

	return ascending(a->nested_pid, b->nested_pid) ?: ascending(a->pid, b->pid) ?:
	       ascending(a->nested_tid, b->nested_tid);
}

size_t survey_find_id(const struct survey *survey, u32 nested_pid, u32 pid, u32 nested_tid)
{
	const struct nested_id wanted = { 0, pid, nested_tid, nested_pid };
	size_t at;

	array_bisect(at, survey->nr_ids, by_nested_id(&survey->ids[at], &wanted) < 0);
	return at;
}

static void read_ids(struct survey *survey, const struct bytes *trailer)
{
	struct nested_id id;
	size_t offset = 0;
	const char *text;

	while ((text = metadata_next(trailer, METADATA_NSPID, &offset))) {
		if (sscanf(text, "%u %u %u %u", &id.tid, &id.pid, &id.nested_tid,
			   &id.nested_pid) == 4)
			array_add(survey->ids, survey->nr_ids, id);
	}
	survey->ids_lost = metadata_number(trailer, METADATA_NSPID_LOST);
	array_sort(survey->ids, survey->nr_ids, by_nested_id);
}

void survey_read(struct survey *survey, struct source *source, struct time_span wanted)
{
	struct pass pass = { survey, source, wanted, 0 };
	const struct kft_event *event;

	survey->span.first_ns = source->info.start_ns;
	survey->span.last_ns =
		MAX(source->info.start_ns, metadata_number(&source->trailer, "end_ns"));
	while ((event = source_next(source))) {
		struct surveyed_task *task;

		survey->span.last_ns = MAX(survey->span.last_ns, event->ns);
		if (event->type == KFT_REC_LOST || !event->tid || event_context(event) ||
		    event->ns >= PROFILE_TIME_LIMIT)
			continue;
		task = task_of(survey, event);
		if (task && event->type == KFT_REC_MARKER)
			add_marker(&pass, task, event);
		else if (task && is_of_ioctl(source, event))
			add_ioctl(&pass, task, event);
	}
	for (size_t i = 0; i < survey->tasks.count; i++) {
		struct surveyed_task *task = survey->tasks.items[i].value;

		array_sort(task->anchors.all, task->anchors.count, by_start);
	}
	read_ids(survey, &source->trailer);
}

static bool free_task(void *value, void *unused)
{
	struct surveyed_task *task = value;

	free(task->anchors.all);
	free(task->open.all);
	map_clear(&task->markers, NULL);
	free(task);
	return true;
}

void survey_free(struct survey *survey)
{
	ordered_sweep(&survey->tasks, free_task, NULL);
	map_clear(&survey->markers, NULL);
	free(survey->ids);
}
