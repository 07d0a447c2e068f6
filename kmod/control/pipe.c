// SPDX-License-Identifier: GPL-2.0
/*
 * The file "trace_pipe": events as text, consumed as they are read. Blocks are read ahead for
 * the merge, but an event is consumed only when its text is made, so a reader that stops leaves
 * the remaining events for the next reader.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "files.h"
#include "output/graph_text.h"
#include "ring/buffer.h"
#include "symbols/images.h"
#include "ticker.h"

/*
 * The room that fill() allows for one more event. If an event's text is longer, the next read
 * may have to finish it.
 */
#define LONG_EVENT	4096

struct cpu_reader {
	struct kft_cursor ahead;	/* after @block, and so ahead of what is consumed */
	struct kft_block *block;
};

struct pipe {
	struct mutex lock;	/* guards the rest; taken before kft_buffer_lock */
	struct kft_merge merge;
	struct kft_graph graph;
	struct kft_text text;
	size_t copied;		/* how much of @text the reader has been given */
	unsigned int clears;	/* kft_buffer_clears() at the last restart() */
	u64 horizon_ns;		/* the drained streams had no event before this time */
	struct cpu_reader cpus[];
};

static const void *next_block(struct kft_merge *merge, unsigned int cpu)
{
	struct cpu_reader *reader = &container_of(merge, struct pipe, merge)->cpus[cpu];

	return kft_buffer_read(cpu, &reader->ahead, reader->block) ? reader->block : NULL;
}

static void restart(struct pipe *pipe)
{
	unsigned int cpu;

	pipe->clears = kft_buffer_clears();
	pipe->horizon_ns = 0;
	kft_graph_reset(&pipe->graph);
	kft_merge_rewind(&pipe->merge);
	for_each_possible_cpu(cpu)
		pipe->cpus[cpu].ahead = kft_buffer_cursor(cpu);
}

/*
 * Returns the stream with the earliest event, or NULL. Before an event past the horizon is
 * given, the drained streams are asked again, since they may have an earlier one by now.
 */
static struct kft_stream *next_stream(struct pipe *pipe)
{
	struct kft_stream *stream = kft_merge_earliest(&pipe->merge);

	if (stream && stream->event.ns <= pipe->horizon_ns)
		return stream;
	pipe->horizon_ns = ktime_get_ns();
	kft_merge_retry(&pipe->merge);
	return kft_merge_earliest(&pipe->merge);
}

static void consume(struct kft_stream *stream)
{
	const struct kft_event *event = &stream->event;
	struct kft_cursor cursor = kft_buffer_cursor(event->cpu);
	u64 overwritten = event->causes & KFT_GAP_OVERWRITTEN ? event->count : 0;

	cursor.seq = stream->decoder.head.seq;
	if (event->type != KFT_REC_LOST)
		cursor.events++;
	else if (overwritten)
		cursor.events += overwritten;
	else
		cursor.lost += event->count;
	kft_buffer_consume(event->cpu, &cursor, overwritten);
	stream->has_event = false;
}

/* Formats and consumes events until the next might not fit in @size bytes, but at least one. */
static void fill(struct pipe *pipe, size_t size)
{
	struct kft_text *text = &pipe->text;
	struct kft_stream *stream;

	text->size = 0;
	pipe->copied = 0;
	size = min_t(size_t, size, KFT_TEXT_ROOM / 4);
	down_read(&kft_images_lock);
	mutex_lock(&kft_buffer_lock);
	if (pipe->clears != kft_buffer_clears())
		restart(pipe);
	while ((!text->size || text->size + LONG_EVENT <= size) && (stream = next_stream(pipe))) {
		kft_graph_event(&pipe->graph, text, &pipe->merge, stream);
		consume(stream);
	}
	mutex_unlock(&kft_buffer_lock);
	up_read(&kft_images_lock);
}

static ssize_t copy_text(struct pipe *pipe, char __user *to, size_t size)
{
	ssize_t result;

	if (mutex_lock_interruptible(&pipe->lock))
		return -ERESTARTSYS;
	if (pipe->copied == pipe->text.size)
		fill(pipe, size);
	result = min(size, pipe->text.size - pipe->copied);
	if (copy_to_user(to, pipe->text.bytes + pipe->copied, result))
		result = -EFAULT;
	else
		pipe->copied += result;
	mutex_unlock(&pipe->lock);
	return result;
}

static ssize_t trace_pipe_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	ssize_t result = 0;

	while (size && !result)
		result = copy_text(file->private_data, to, size) ?: kft_ticker_wait(file);
	return result;
}

static __poll_t trace_pipe_poll(struct file *file, struct poll_table_struct *table)
{
	struct pipe *pipe = file->private_data;
	unsigned int cpu;
	bool ready;

	kft_ticker_poll(file, table);
	mutex_lock(&pipe->lock);
	mutex_lock(&kft_buffer_lock);
	ready = pipe->copied < pipe->text.size;
	for_each_possible_cpu(cpu)
		ready |= kft_buffer_backlog(cpu) != KFT_BACKLOG_NONE;
	mutex_unlock(&kft_buffer_lock);
	mutex_unlock(&pipe->lock);
	return ready ? EPOLLIN | EPOLLRDNORM : 0;
}

static void pipe_free(struct pipe *pipe)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		kvfree(pipe->cpus[cpu].block);
	kft_graph_reset(&pipe->graph);
	kft_merge_free(&pipe->merge);
	kft_text_free(&pipe->text);
	kvfree(pipe);
}

static int trace_pipe_open(struct inode *inode, struct file *file)
{
	struct pipe *pipe = kvzalloc(struct_size(pipe, cpus, nr_cpu_ids), GFP_KERNEL);
	unsigned int cpu;
	int err;

	if (!pipe)
		return -ENOMEM;
	mutex_init(&pipe->lock);
	pipe->merge.next_block = next_block;
	err = kft_merge_init(&pipe->merge) ?: kft_text_init(&pipe->text);
	for_each_possible_cpu(cpu) {
		pipe->cpus[cpu].block = kvmalloc(KFT_BLOCK_SIZE, GFP_KERNEL);
		if (!pipe->cpus[cpu].block)
			err = -ENOMEM;
	}
	if (!err && !kft_buffer_claim(cpu_possible_mask, false))
		err = -EBUSY;
	if (err) {
		pipe_free(pipe);
		return err;
	}
	mutex_lock(&kft_buffer_lock);
	restart(pipe);
	mutex_unlock(&kft_buffer_lock);
	file->private_data = pipe;
	return stream_open(inode, file);
}

static int trace_pipe_release(struct inode *inode, struct file *file)
{
	kft_buffer_unclaim(cpu_possible_mask);
	pipe_free(file->private_data);
	return 0;
}

static const struct file_operations trace_pipe_fops = {
	.owner = THIS_MODULE,
	.open = trace_pipe_open,
	.read = trace_pipe_read,
	.poll = trace_pipe_poll,
	.release = trace_pipe_release,
};

void kft_pipe_file_create(struct kft_dir top)
{
	kft_file_create(top, "trace_pipe", &trace_pipe_fops, NULL);
}
