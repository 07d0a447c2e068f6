// SPDX-License-Identifier: GPL-2.0
/*
 * The file "trace": the events that the rings held when it was opened, as text. Reading
 * consumes nothing, and opening with O_TRUNC clears the rings.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "config/config.h"
#include "config/errlog.h"
#include "config/filtered.h"
#include "files.h"
#include "hooks/pids.h"
#include "output/graph_text.h"
#include "probe/scope.h"
#include "ring/epoch.h"
#include "ring/snapshot.h"
#include "symbols/images.h"

/* A chunk is one seq_file record. It holds as many events as make about this much text. */
#define CHUNK_BYTES	2048

struct cpu_reader {
	struct kft_snapshot snapshot;
	size_t next;		/* the number of the next block */
};

struct trace {
	struct kft_merge merge;
	struct kft_graph graph;
	struct kft_text text;	/* the text of chunk number @chunk; empty at the end */
	loff_t chunk;
	struct cpu_reader cpus[];
};

static const void *next_block(struct kft_merge *merge, unsigned int cpu)
{
	struct cpu_reader *reader = &container_of(merge, struct trace, merge)->cpus[cpu];

	return kft_snapshot_block(&reader->snapshot, reader->next++);
}

/* Goes back to chunk 0, which is the header. */
static void rewind(struct trace *trace)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		trace->cpus[cpu].next = 0;
	kft_merge_rewind(&trace->merge);
	trace->chunk = 0;
	trace->text.size = 0;
	kft_graph_reset(&trace->graph);
	kft_text_put(&trace->text, "# tracer: kftrace\n#\n");
	if (READ_ONCE(kft_config.count))
		kft_text_put(&trace->text,
			     "# options/count is on: calls go to counts, not here\n#\n");
	kft_text_put(&trace->text,
		     READ_ONCE(kft_config.graph) ? KFT_GRAPH_LEGEND : KFT_TEXT_LEGEND);
}

static void advance(struct trace *trace)
{
	trace->chunk++;
	trace->text.size = 0;
	down_read(&kft_images_lock);
	while (trace->text.size < CHUNK_BYTES) {
		struct kft_stream *stream = kft_merge_earliest(&trace->merge);

		if (stream) {
			kft_graph_event(&trace->graph, &trace->text, &trace->merge, stream);
			stream->has_event = false;
		} else if (!kft_graph_close_task(&trace->graph, &trace->text)) {
			break;
		}
	}
	up_read(&kft_images_lock);
	cond_resched();
}

static void *trace_start(struct seq_file *out, loff_t *pos)
{
	struct trace *trace = out->private;

	if (*pos < trace->chunk)
		rewind(trace);
	while (trace->chunk < *pos && trace->text.size)
		advance(trace);
	return trace->text.size ? trace : NULL;
}

static void *trace_next(struct seq_file *out, void *record, loff_t *pos)
{
	++*pos;
	return trace_start(out, pos);
}

static void trace_stop(struct seq_file *out, void *record)
{
}

static int trace_show(struct seq_file *out, void *record)
{
	const struct trace *trace = record;

	seq_write(out, trace->text.bytes, trace->text.size);
	return 0;
}

static const struct seq_operations trace_ops = {
	.start = trace_start,
	.next = trace_next,
	.stop = trace_stop,
	.show = trace_show,
};

static void trace_free(struct trace *trace)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		kft_snapshot_free(&trace->cpus[cpu].snapshot);
	kft_graph_reset(&trace->graph);
	kft_merge_free(&trace->merge);
	kft_text_free(&trace->text);
	kvfree(trace);
}

static int clear(void)
{
	struct kft_parse_error error;
	int err = kft_buffer_clear(&error);

	if (err) {
		kft_errlog_add("trace", NULL, &error);
		return err;
	}
	atomic_long_set(&kft_returns_missed, 0);
	atomic_long_set(&kft_handoff_stats.overflowed, 0);
	atomic_long_set(&kft_handoff_stats.untraced, 0);
	atomic_set(&kft_config_writes, 0);
	kft_filtered_clear();
	kft_pids_clear();
	return 0;
}

static int trace_open(struct inode *inode, struct file *file)
{
	bool truncates = kft_file_truncates(file);
	struct trace *trace;
	unsigned int cpu;
	int err;

	if (!(file->f_mode & FMODE_READ))
		return (truncates ? clear() : 0) ?: nonseekable_open(inode, file);

	trace = kvzalloc(struct_size(trace, cpus, nr_cpu_ids), GFP_KERNEL);
	if (!trace)
		return -ENOMEM;
	trace->merge.next_block = next_block;
	err = kft_merge_init(&trace->merge) ?: kft_text_init(&trace->text);
	for_each_possible_cpu(cpu)
		if (!err && !truncates)
			err = kft_snapshot_take(&trace->cpus[cpu].snapshot, cpu);
	err = err ?: seq_open(file, &trace_ops);
	/* Clear last, so that an open which fails has cleared nothing. */
	if (!err && truncates) {
		err = clear();
		if (err)
			seq_release(inode, file);
	}
	if (err) {
		trace_free(trace);
		return err;
	}
	rewind(trace);
	((struct seq_file *)file->private_data)->private = trace;
	return 0;
}

static int trace_release(struct inode *inode, struct file *file)
{
	if (!(file->f_mode & FMODE_READ))
		return 0;
	trace_free(((struct seq_file *)file->private_data)->private);
	return seq_release(inode, file);
}

static const struct file_operations trace_fops = {
	.owner = THIS_MODULE,
	.open = trace_open,
	.read = seq_read,
	.write = kft_file_ignore_write,
	.llseek = seq_lseek,
	.release = trace_release,
};

void kft_trace_file_create(struct kft_dir top)
{
	kft_file_create(top, "trace", &trace_fops, NULL);
}
