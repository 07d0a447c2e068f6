// SPDX-License-Identifier: GPL-2.0
/* The files that hold one number: those under options/, and a few beside that directory. */
#include <linux/module.h>
#include <linux/uaccess.h>

#include "config/attach.h"
#include "config/errlog.h"
#include "config/freeze.h"
#include "config/tasks.h"
#include "config/verify_stacks.h"
#include "files.h"
#include "probe/call_limit.h"
#include "probe/scope_table.h"
#include "ring/buffer.h"
#include "ring/epoch.h"

struct number_file {
	const char *name;
	unsigned long min, max;
	unsigned long (*get)(void);
	int (*set)(unsigned long value, struct kft_parse_error *error);
};

static unsigned long get_args(void)
{
	return READ_ONCE(kft_config.args);
}

static int set_args(unsigned long on, struct kft_parse_error *error)
{
	kft_attach_set_args(on);
	return 0;
}

static unsigned long get_stack(void)
{
	return test_bit(KFT_SLOW_STACK, &kft_live.slow_flags);
}

static int set_stack(unsigned long on, struct kft_parse_error *error)
{
	kft_attach_set_stack(on);
	return 0;
}

static unsigned long get_verify_stacks(void)
{
	return kft_verify_is_on();
}

static int set_verify_stacks(unsigned long on, struct kft_parse_error *error)
{
	kft_verify_set(on);
	return 0;
}

static unsigned long get_fast_path(void)
{
	return !test_bit(KFT_SLOW_FORCED, &kft_live.slow_flags);
}

static int set_fast_path(unsigned long on, struct kft_parse_error *error)
{
	assign_bit(KFT_SLOW_FORCED, &kft_live.slow_flags, !on);
	kft_tasks_update_shortcut();
	return 0;
}

static unsigned long get_graph(void)
{
	return READ_ONCE(kft_config.graph);
}

static int set_mode(enum kft_mode mode, bool on, struct kft_parse_error *error)
{
	int err;

	kft_epoch_begin();
	err = kft_attach_set_mode(mode, on, error);
	kft_epoch_end();
	return err;
}

static int set_graph(unsigned long on, struct kft_parse_error *error)
{
	return set_mode(KFT_MODE_GRAPH, on, error);
}

static unsigned long get_count(void)
{
	return READ_ONCE(kft_config.count);
}

static int set_count(unsigned long on, struct kft_parse_error *error)
{
	return set_mode(KFT_MODE_COUNT, on, error);
}

static unsigned long get_wrap(void)
{
	return READ_ONCE(kft_config.wrap);
}

static int set_wrap(unsigned long on, struct kft_parse_error *error)
{
	return kft_attach_set_mode(KFT_MODE_WRAP, on, error);
}

static unsigned long get_max_depth(void)
{
	return READ_ONCE(kft_live.max_depth);
}

static int set_max_depth(unsigned long depth, struct kft_parse_error *error)
{
	bool changes = depth != get_max_depth();

	kft_epoch_begin();
	WRITE_ONCE(kft_live.max_depth, depth);
	if (changes) {
		kft_wait_for_writers();
		kft_fast_paths_reset();
	}
	kft_epoch_end();
	return 0;
}

static unsigned long get_max_calls(void)
{
	return READ_ONCE(kft_call_limit.limit);
}

static int set_max_calls(unsigned long calls, struct kft_parse_error *error)
{
	kft_epoch_begin();
	kft_call_limit_set(calls);
	kft_epoch_end();
	return 0;
}

static unsigned long get_overwrite(void)
{
	return kft_buffer_overwrites();
}

static int set_overwrite(unsigned long on, struct kft_parse_error *error)
{
	kft_buffer_set_overwrite(on);
	return 0;
}

static unsigned long get_follow_forks(void)
{
	return READ_ONCE(kft_follow_forks);
}

static int set_follow_forks(unsigned long on, struct kft_parse_error *error)
{
	WRITE_ONCE(kft_follow_forks, on);
	return 0;
}

static unsigned long get_tracing_on(void)
{
	return !test_bit(KFT_SLOW_OFF, &kft_live.slow_flags) && !kft_is_frozen();
}

static void resume(void)
{
	kft_attach_resume();
	WRITE_ONCE(kft_live.pause, kft_live.pause + 1);
	WRITE_ONCE(kft_live.paused_ns, 0);
	smp_mb();	/* D in probe/open_calls.h */
	kft_freeze_resume();
	/* Calls went unrecorded while tracing was off, so a new epoch begins. */
	if (test_bit(KFT_SLOW_OFF, &kft_live.slow_flags)) {
		kft_epoch_begin();
		kft_epoch_end();
		clear_bit(KFT_SLOW_OFF, &kft_live.slow_flags);
	}
	smp_store_release(&kft_live.pause, kft_live.pause + 1);	/* E in probe/open_calls.h */
}

static int set_tracing_on(unsigned long on, struct kft_parse_error *error)
{
	static DEFINE_MUTEX(lock);

	mutex_lock(&lock);
	if (!on)
		kft_pause(KFT_SLOW_OFF);
	else if (!get_tracing_on())
		resume();
	mutex_unlock(&lock);
	if (!on) {
		kft_wait_for_last_events();
		kft_freeze_now();
	}
	return 0;
}

static int set_buffer_size(unsigned long kb, struct kft_parse_error *error)
{
	unsigned long before = kft_buffer_size_kb();
	int err = kft_buffer_resize(kb, error);

	if (kft_buffer_size_kb() != before)
		kft_attach_resume();
	return err;
}

static const struct number_file options[] = {
	{ "args", 0, 1, get_args, set_args },
	{ "stack", 0, 1, get_stack, set_stack },
	{ "graph", 0, 1, get_graph, set_graph },
	{ "count", 0, 1, get_count, set_count },
	{ "wrap", 0, 1, get_wrap, set_wrap },
	{ "overwrite", 0, 1, get_overwrite, set_overwrite },
	{ "follow_forks", 0, 1, get_follow_forks, set_follow_forks },
	{ "verify_stacks", 0, 1, get_verify_stacks, set_verify_stacks },
	{ "fast_path", 0, 1, get_fast_path, set_fast_path },
};

static const struct number_file top_level[] = {
	{ "tracing_on", 0, 1, get_tracing_on, set_tracing_on },
	{ "max_graph_depth", 0, U16_MAX, get_max_depth, set_max_depth },
	{ "max_calls", 0, LONG_MAX, get_max_calls, set_max_calls },
	{ "buffer_size_kb", 1, KFT_BUFFER_KB_MAX, kft_buffer_size_kb, set_buffer_size },
};

static ssize_t number_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	const struct number_file *number = file_inode(file)->i_private;
	char text[24];

	return simple_read_from_buffer(to, size, pos, text,
				       scnprintf(text, sizeof(text), "%lu\n", number->get()));
}

static ssize_t number_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	const struct number_file *number = file_inode(file)->i_private;
	struct kft_parse_error error;
	char text[64] = "", *digits;
	unsigned long value;
	int err;

	if (copy_from_user(text, from, min(size, sizeof(text) - 1)))
		return -EFAULT;
	digits = strim(text);
	/* Some programs send the newline in a write of its own. */
	if (!*digits && *pos)
		return size;

	if (size < sizeof(text) && !kstrtoul(digits, 10, &value) && value >= number->min &&
	    value <= number->max)
		err = number->set(value, &error);
	else if (number->max == 1)
		err = kft_reject(&error, NULL, "expected 0 or 1");
	else
		err = kft_reject(&error, NULL, "expected a number from %lu to %lu", number->min,
				 number->max);
	if (err) {
		kft_errlog_add(number->name, digits, &error);
		return err;
	}
	atomic_inc(&kft_config_writes);
	*pos += size;
	return size;
}

static const struct file_operations number_fops = {
	.owner = THIS_MODULE,
	.read = number_read,
	.write = number_write,
	.llseek = default_llseek,
};

void kft_option_files_create(struct kft_dir top)
{
	struct kft_dir dir = kft_dir_create(top, "options");
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(options); i++)
		kft_file_create(dir, options[i].name, &number_fops, &options[i]);
	for (i = 0; i < ARRAY_SIZE(top_level); i++)
		kft_file_create(top, top_level[i].name, &number_fops, &top_level[i]);
}
