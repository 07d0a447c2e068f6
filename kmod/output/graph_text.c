// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/slab.h>
#include <linux/time64.h>

#include "graph_text.h"
#include "lib/escape.h"
#include "symbols/images.h"

#define TASK_WIDTH	24
#define OPEN_MAX	128	/* deeper calls are shown, but not their missing returns */
#define TASKS_MAX	4096	/* beyond this, the least recently seen task has its calls closed */
#define NO_DURATION	U64_MAX

/* A task that was quiet for so long has probably slept, and may have woken on any CPU. */
#define SLEEP_NS	NSEC_PER_MSEC

/*
 * A call whose opening line has been printed, or else a placeholder. A placeholder is the line
 * "[gap] {", which is never indented and encloses calls whose callers are unknown.
 */
struct open_call {
	u64 func;
	u64 ns;
	u32 stamp;
	u16 depth;	/* a placeholder has that of the open call before it, or 0 */
	u16 call;	/* KFT_CALL_* */
	bool folded;	/* shown as one line, its return included */
	bool is_placeholder;
	bool uncertain;	/* it may have returned in a gap on another CPU */
};

/* One task at one interrupt level, while it has calls open. */
struct task {
	struct hlist_node link;
	u64 key;
	u64 last_seq;		/* kft_graph.seq at its latest event */
	u64 last_ns;
	bool lost_events;	/* a gap has probably taken some of its events since then */
	u32 cpu;
	u32 tid;
	char comm[KFT_COMM_LEN];
	unsigned int count;
	struct open_call open[OPEN_MAX];
};

/* Only these have a depth. Any other event is left to kft_text_event(). */
static bool is_call_or_exit(const struct kft_event *event)
{
	return event->type == KFT_REC_CALL || event->type == KFT_REC_EXIT;
}

static u64 key_of(const struct kft_event *event)
{
	/* Every CPU's idle task has the id 0. */
	return (u64)(event->tid ?: ~event->cpu) << 2 | kft_event_level(event);
}

static struct task *find_task(struct kft_graph *graph, const struct kft_event *event)
{
	struct task *task;

	hash_for_each_possible(graph->tasks, task, link, key_of(event))
		if (task->key == key_of(event))
			return task;
	return NULL;
}

static void remove_task(struct kft_graph *graph, struct task *task)
{
	hash_del(&task->link);
	kfree(task);
	graph->nr_tasks--;
}

/* The sign that function_graph puts before a long duration: '+' over 10 us, and so on. */
static char overhead_mark(u64 ns)
{
	const char *mark = " +!#*@$";
	u64 bound;

	for (bound = 10 * NSEC_PER_USEC; ns > bound && mark[1]; bound *= 10)
		mark++;
	return *mark;
}

static void put_columns(struct kft_text *text, u32 cpu, u32 tid, const char *comm, u64 ns,
			unsigned int depth)
{
	char name[KFT_ESCAPED_SIZE(KFT_COMM_LEN) + 12] = "<idle>", time[32] = "";
	int size = tid ? kft_escape(name, comm, strlen(comm), '|') : strlen(name);
	int padding;

	size += sprintf(name + size, "-%u", tid);
	padding = max(TASK_WIDTH - size, 0);
	if (ns != NO_DURATION) {
		size = sprintf(time, "%c %llu.%03llu", overhead_mark(ns), ns / 1000, ns % 1000);
		/* Cut the number to eight characters, but keep every digit before the point. */
		size = max_t(int, min(size, 10), size - 4);
		strscpy(time + size - (time[size - 1] == '.'), " us", 4);
	}
	kft_text_printf(text, "%3u) %*s%s%*s | %-14s|  %*s", cpu, padding / 2, "", name,
			padding - padding / 2, "", time, 2 * depth, "");
}

static void put_event_columns(struct kft_text *text, const struct kft_event *event, u64 ns)
{
	put_columns(text, event->cpu, event->tid, event->comm, ns, event->depth);
}

/* Closes the innermost placeholder, or call without a return. @why says why it has none. */
static void close_last(struct kft_text *text, struct task *task, const char *why)
{
	const struct open_call *open = &task->open[--task->count];

	if (open->folded)
		return;
	put_columns(text, task->cpu, task->tid, task->comm, NO_DURATION,
		    open->is_placeholder ? 0 : open->depth);
	if (open->is_placeholder) {
		kft_text_put(text, "} /* [gap] */\n");
		return;
	}
	kft_text_put(text, "} /* ");
	kft_text_function(text, open->func, open->ns);
	kft_text_printf(text, ": %s */\n", open->call & KFT_CALL_RETURNS ? why : "inferred");
}

/* Closes the open calls at @depth and deeper. */
static void close_from(struct kft_text *text, struct task *task, unsigned int depth,
		       const char *why)
{
	while (task->count && task->open[task->count - 1].depth >= depth)
		close_last(text, task, why);
}

static struct task *add_task(struct kft_graph *graph, struct kft_text *text,
			     const struct kft_event *event)
{
	struct task *task, *oldest = NULL;
	unsigned int bucket;

	if (graph->nr_tasks == TASKS_MAX) {
		hash_for_each(graph->tasks, bucket, task, link)
			if (!oldest || task->last_seq < oldest->last_seq)
				oldest = task;
		close_from(text, oldest, 0, "too many tasks to follow");
		remove_task(graph, oldest);
	}
	task = kmalloc(sizeof(*task), GFP_KERNEL);
	if (task) {
		memset(task, 0, offsetof(struct task, open));
		task->key = key_of(event);
		hash_add(graph->tasks, &task->link, task->key);
		graph->nr_tasks++;
	}
	return task;
}

static bool returns_from(const struct kft_event *exit, u64 func, u32 stamp, u16 depth)
{
	return exit->type == KFT_REC_EXIT && exit->func == func && exit->stamp == stamp &&
	       exit->depth == depth;
}

/* The call at @index has proved to be open, and so its callers are, back to any placeholder. */
static void confirm_open(struct task *task, int index)
{
	while (index >= 0 && task->open[index].uncertain && !task->open[index].is_placeholder)
		task->open[index--].uncertain = false;
}

static void note_gap(struct kft_graph *graph, const struct kft_event *gap)
{
	unsigned int bucket;
	struct task *task;

	/* A gap that only lacks calls which got no depth does not disturb the nesting. */
	if (gap->causes && !(gap->causes & ~KFT_GAP_KEEPS_NESTING))
		return;
	graph->gap_until_ns = max(graph->gap_until_ns, gap->until_ns);
	__cpumask_set_cpu(gap->cpu, &graph->in_gap);
	hash_for_each(graph->tasks, bucket, task, link)
		task->lost_events |= task->cpu == gap->cpu;
}

/*
 * Notes what the gaps since the task's latest event mean for its open calls. @ends_gap says
 * that @event is the first on its CPU after a gap.
 */
static void apply_gaps(const struct kft_graph *graph, struct task *task,
		       const struct kft_event *event, bool ends_gap)
{
	/* Any task but an idle one may have moved to the CPU with the gap, and back. */
	bool elsewhere = event->tid && graph->gap_until_ns > task->last_ns;
	unsigned int i;

	task->lost_events |= ends_gap || (elsewhere && event->ns > task->last_ns + SLEEP_NS);
	for (i = 0; (task->lost_events || elsewhere) && i < task->count; i++)
		task->open[i].uncertain = true;
}

/* Whether the return address and the stack position of @event put it directly inside @open. */
static bool is_called_by(const struct kft_event *event, const struct open_call *open)
{
	u32 deeper = (open->stamp - event->stamp) & KFT_POSITION_MASK;
	u64 caller, func;

	if (event->type != KFT_REC_CALL || event->depth != open->depth + 1)
		return false;
	if (event->call & KFT_CALL_TAIL)
		return !deeper;
	return deeper <= KFT_POSITION_MASK / 2 &&
	       kft_function_at(event->caller - 1, event->ns, &caller) &&
	       kft_function_at(open->func, open->ns, &func) && caller == func;
}

/*
 * Finds the parent of a CALL, or of an EXIT that matches no open call. A gap may have taken the
 * return of an open call and the entry of another, so the depth alone does not tell the parent.
 * If the parent stays unknown, this opens a placeholder.
 */
static void find_parent(struct kft_text *text, struct task *task, const struct kft_event *event)
{
	bool has_placeholder;
	int top;

	if (task->lost_events)
		close_from(text, task, 0, "cut off by a gap");
	if (!event->depth || task->count == OPEN_MAX ||
	    (!task->count && event->type == KFT_REC_EXIT))
		return;
	has_placeholder = task->count && task->open[task->count - 1].is_placeholder;
	top = (int)task->count - 1 - has_placeholder;
	if (top >= 0 && task->open[top].uncertain && is_called_by(event, &task->open[top]))
		confirm_open(task, top);
	if (top >= 0 && !task->open[top].uncertain && task->open[top].depth + 1 == event->depth) {
		if (has_placeholder)
			close_last(text, task, NULL);
	} else if (!has_placeholder) {
		put_columns(text, event->cpu, event->tid, event->comm, NO_DURATION, 0);
		kft_text_put(text, "[gap] { /* the callers of these were not recorded */\n");
		task->open[task->count++] = (struct open_call){
			.depth = top >= 0 ? task->open[top].depth : 0, .is_placeholder = true,
		};
	}
}

/* Whether task @tid may have run, before @ns, on the CPU whose stream is @other. */
static bool may_have_run(const struct kft_stream *other, u32 tid, u64 ns)
{
	struct kft_decoder ahead = other->decoder;
	struct kft_event event = other->event;

	while (event.ns < ns) {
		if (event.tid == tid || event.type == KFT_REC_LOST)
			return true;
		/* A block that is at most half full is the CPU's last. Any other may go on. */
		if (kft_decode(&ahead, &event) <= 0)
			return ahead.head.used > KFT_BLOCK_SIZE / 2;
	}
	return false;
}

/*
 * Whether nothing was traced inside the call that @stream is at, so that it takes one line. If
 * so and its return is hooked, @next is its EXIT.
 */
static bool is_leaf(const struct kft_merge *merge, const struct kft_stream *stream,
		    struct kft_event *next)
{
	const struct kft_event *call = &stream->event;
	struct kft_decoder ahead = stream->decoder;
	unsigned int cpu;

	do {
		if (kft_decode(&ahead, next) <= 0)
			return false;
	} while (!kft_text_shows(next));
	if (!is_call_or_exit(next) || key_of(next) != key_of(call))
		return false;
	if (call->call & KFT_CALL_RETURNS ?
	    !returns_from(next, call->func, call->stamp, call->depth) : next->depth > call->depth)
		return false;
	for_each_possible_cpu(cpu)
		if (cpu != call->cpu && call->tid && merge->streams[cpu].has_event &&
		    may_have_run(&merge->streams[cpu], call->tid, next->ns))
			return false;
	return true;
}

static void put_result(struct kft_text *text, const struct kft_event *exit)
{
	kft_text_put(text, "= ");
	kft_text_hex(text, exit->retval);
	kft_text_values(text, exit, " ", " ");
	kft_text_counters(text, exit);
	kft_text_put(text, " */");
}

static void show_call(struct kft_text *text, struct task *task, const struct kft_merge *merge,
		      const struct kft_stream *stream)
{
	static const char *const levels[] = { "", " /* softirq */", " /* irq */", " /* nmi */" };
	const struct kft_event *call = &stream->event;
	bool tracked = task && task->count < OPEN_MAX;
	struct kft_event exit;
	bool leaf = tracked && is_leaf(merge, stream, &exit);
	bool returned = leaf && call->call & KFT_CALL_RETURNS;

	put_event_columns(text, call, returned ? exit.duration_ns : NO_DURATION);
	kft_text_function(text, call->func, call->ns);
	if (!kft_text_args(text, call))
		kft_text_put(text, "()");
	kft_text_put(text, leaf ? ";" : " {");
	if (returned) {
		kft_text_put(text, " /* ");
		put_result(text, &exit);
	}
	if (call->call & KFT_CALL_INFERRED)
		kft_text_put(text, " /* inferred */");
	if (!call->depth)
		kft_text_put(text, levels[kft_event_level(call)]);
	kft_text_put(text, "\n");
	kft_text_stack(text, call);

	if (tracked)
		task->open[task->count++] = (struct open_call){
			call->func, call->ns, call->stamp, call->depth, call->call, leaf
		};
}

static void show_exit(struct kft_text *text, struct task *task, const struct kft_event *exit)
{
	if (task && task->count) {
		const struct open_call *open = &task->open[task->count - 1];

		if (open->is_placeholder && task->count > 1 && open->depth == exit->depth) {
			close_last(text, task, NULL);
			open--;
		}
		if (!returns_from(exit, open->func, open->stamp, open->depth)) {
			close_from(text, task, exit->depth, "return missed");
			find_parent(text, task, exit);
		} else {
			confirm_open(task, --task->count);
			if (open->folded)
				return;
		}
	}
	put_event_columns(text, exit, exit->duration_ns);
	kft_text_put(text, "} /* ");
	kft_text_function(text, exit->func, exit->ns);
	kft_text_put(text, " ");
	put_result(text, exit);
	kft_text_put(text, "\n");
}

void kft_graph_event(struct kft_graph *graph, struct kft_text *text,
		     const struct kft_merge *merge, const struct kft_stream *stream)
{
	const struct kft_event *event = &stream->event;
	bool is_call = event->type == KFT_REC_CALL;
	bool ends_gap = cpumask_test_cpu(event->cpu, &graph->in_gap);
	struct task *task;

	if (event->type == KFT_REC_LOST)
		note_gap(graph, event);
	else
		__cpumask_clear_cpu(event->cpu, &graph->in_gap);
	if ((event->type == KFT_REC_TRACEPOINT || event->type == KFT_REC_LOG) && event->depth) {
		put_event_columns(text, event, NO_DURATION);
		kft_text_put(text, "/* ");
		kft_text_tracepoint_or_log(text, event);
		kft_text_put(text, " */\n");
		kft_text_stack(text, event);
		return;
	}
	if (!is_call_or_exit(event)) {
		kft_text_event(text, event);
		return;
	}
	task = find_task(graph, event);
	if (!task && is_call)
		task = add_task(graph, text, event);
	if (task) {
		apply_gaps(graph, task, event, ends_gap);
		task->last_ns = event->ns;
		task->last_seq = graph->seq++;
		task->cpu = event->cpu;
		task->tid = event->tid;
		memcpy(task->comm, event->comm, sizeof(task->comm));
		close_from(text, task, event->depth + !is_call, "return missed");
		if (is_call)
			find_parent(text, task, event);
	}
	if (is_call)
		show_call(text, task, merge, stream);
	else
		show_exit(text, task, event);
	if (task && !task->count)
		remove_task(graph, task);
	else if (task)
		task->lost_events = false;
}

bool kft_graph_close_task(struct kft_graph *graph, struct kft_text *text)
{
	unsigned int bucket;
	struct task *task;

	hash_for_each(graph->tasks, bucket, task, link) {
		close_from(text, task, 0, "no return recorded");
		remove_task(graph, task);
		return true;
	}
	return false;
}

void kft_graph_reset(struct kft_graph *graph)
{
	struct hlist_node *next;
	unsigned int bucket;
	struct task *task;

	hash_for_each_safe(graph->tasks, bucket, next, task, link)
		remove_task(graph, task);
	graph->gap_until_ns = 0;
	cpumask_clear(&graph->in_gap);
}
