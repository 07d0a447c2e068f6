// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/slab.h>
#include <linux/time64.h>

#include "escape.h"
#include "graph.h"

#define TASK_WIDTH	24
#define OPEN_MAX	128	/* deeper calls are shown, but not a return that they lack */
#define TASKS_MAX	4096	/* likewise for the quietest of more tasks, most of them gone */
#define NO_DURATION	U64_MAX

struct open_call {
	u64 func;
	u64 ns;
	u32 stamp;
	u16 depth;
	u16 call;
	bool folded;	/* shown as one line, its return included */
};

/* One task at one interrupt level, while it has calls open. */
struct task {
	struct hlist_node link;
	u64 key;
	u64 seen;
	u32 cpu;
	u32 tid;
	char comm[KFT_COMM_LEN];
	unsigned int count;
	struct open_call open[OPEN_MAX];
};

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

static void drop_task(struct kft_graph *graph, struct task *task)
{
	hash_del(&task->link);
	kfree(task);
	graph->count--;
}

static struct task *add_task(struct kft_graph *graph, const struct kft_event *event)
{
	struct task *task, *quietest = NULL;
	unsigned int bucket;

	if (graph->count == TASKS_MAX) {
		hash_for_each(graph->tasks, bucket, task, link)
			if (!quietest || task->seen < quietest->seen)
				quietest = task;
		drop_task(graph, quietest);
	}
	task = kmalloc(sizeof(*task), GFP_KERNEL);
	if (task) {
		task->key = key_of(event);
		task->count = 0;
		hash_add(graph->tasks, &task->link, task->key);
		graph->count++;
	}
	return task;
}

static char slowness(u64 ns)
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
	int spare;

	size += sprintf(name + size, "-%u", tid);
	spare = max(TASK_WIDTH - size, 0);
	if (ns != NO_DURATION) {
		size = sprintf(time, "%c %llu.%03llu", slowness(ns), ns / 1000, ns % 1000);
		/* Eight characters of number, but every digit before the point. */
		size = max_t(int, min(size, 10), size - 4);
		strscpy(time + size - (time[size - 1] == '.'), " us", 4);
	}
	kft_text_printf(text, "%3u) %*s%s%*s | %-14s|  %*s", cpu, spare / 2, "", name,
			spare - spare / 2, "", time, 2 * depth, "");
}

static void put_event_columns(struct kft_text *text, const struct kft_event *event, u64 ns)
{
	put_columns(text, event->cpu, event->tid, event->comm, ns, event->depth);
}

/* Closes the calls from @depth on, none of which has a return to show. */
static void close_from(struct kft_text *text, struct task *task, unsigned int depth,
		       const char *why)
{
	while (task->count && task->open[task->count - 1].depth >= depth) {
		const struct open_call *open = &task->open[--task->count];

		if (open->folded)
			continue;
		put_columns(text, task->cpu, task->tid, task->comm, NO_DURATION, open->depth);
		kft_text_put(text, "} /* ");
		kft_text_function(text, open->func, open->ns);
		kft_text_printf(text, ": %s */\n", open->call & KFT_CALL_RETURNS ? why : "inferred");
	}
}

static bool returns_from(const struct kft_event *exit, u64 func, u32 stamp, u16 depth)
{
	return exit->type == KFT_REC_EXIT && exit->func == func && exit->stamp == stamp &&
	       exit->depth == depth;
}

/* Whether @other, the stream of another CPU, may have an event of that task before @ns. */
static bool may_visit(const struct kft_stream *other, u32 tid, u64 ns)
{
	struct kft_decoder ahead = other->decoder;
	struct kft_event event = other->event;

	while (event.ns < ns) {
		if (event.tid == tid || event.type == KFT_REC_LOST)
			return true;
		/* A block with room left was the CPU's last. */
		if (kft_decode(&ahead, &event) <= 0)
			return ahead.head.used > KFT_BLOCK_SIZE / 2;
	}
	return false;
}

/* Whether the CPU's @next event shows that nothing was traced inside the call. */
static bool is_leaf(const struct kft_merge *merge, const struct kft_stream *stream,
		    struct kft_event *next)
{
	const struct kft_event *call = &stream->event;
	struct kft_decoder ahead = stream->decoder;
	unsigned int cpu;

	if (kft_decode(&ahead, next) <= 0 || key_of(next) != key_of(call))
		return false;
	if (call->call & KFT_CALL_RETURNS ?
	    !returns_from(next, call->func, call->stamp, call->depth) :
	    (next->type != KFT_REC_CALL && next->type != KFT_REC_EXIT) || next->depth > call->depth)
		return false;
	for_each_possible_cpu(cpu)
		if (cpu != call->cpu && call->tid && merge->streams[cpu].has_event &&
		    may_visit(&merge->streams[cpu], call->tid, next->ns))
			return false;
	return true;
}

static void put_result(struct kft_text *text, const struct kft_event *exit)
{
	kft_text_put(text, "= ");
	kft_text_hex(text, exit->retval);
	kft_text_values(text, exit, " ", " ");
	kft_text_put(text, " */");
}

static void show_call(struct kft_text *text, struct task *task, const struct kft_merge *merge,
		      const struct kft_stream *stream)
{
	static const char *const levels[] = { "", " /* softirq */", " /* irq */", " /* nmi */" };
	const struct kft_event *call = &stream->event;
	bool remembered = task && task->count < OPEN_MAX;
	struct kft_event exit;
	bool leaf = remembered && is_leaf(merge, stream, &exit);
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

	if (remembered)
		task->open[task->count++] = (struct open_call){
			call->func, call->ns, call->stamp, call->depth, call->call, leaf
		};
}

static void show_exit(struct kft_text *text, struct task *task, const struct kft_event *exit)
{
	if (task && task->count) {
		const struct open_call *open = &task->open[task->count - 1];

		if (!returns_from(exit, open->func, open->stamp, open->depth)) {
			close_from(text, task, exit->depth, "return missed");
		} else {
			task->count--;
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
	struct task *task;

	if (!is_call && event->type != KFT_REC_EXIT) {
		kft_text_event(text, event);
		return;
	}
	task = find_task(graph, event);
	if (!task && is_call)
		task = add_task(graph, event);
	if (task) {
		task->seen = graph->clock++;
		task->cpu = event->cpu;
		task->tid = event->tid;
		memcpy(task->comm, event->comm, sizeof(task->comm));
		close_from(text, task, event->depth + !is_call, "return missed");
	}
	if (is_call)
		show_call(text, task, merge, stream);
	else
		show_exit(text, task, event);
	if (task && !task->count)
		drop_task(graph, task);
}

bool kft_graph_close_task(struct kft_graph *graph, struct kft_text *text)
{
	unsigned int bucket;
	struct task *task;

	hash_for_each(graph->tasks, bucket, task, link) {
		close_from(text, task, 0, "no return recorded");
		drop_task(graph, task);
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
		drop_task(graph, task);
}
