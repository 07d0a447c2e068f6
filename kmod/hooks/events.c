// SPDX-License-Identifier: GPL-2.0
/*
 * Each tracepoint's own probe is registered with a trace_event_file of ours, as an instance of
 * ftrace would do. The probe takes the type of its records from that file, so they carry a number
 * that no other user of the tracepoint has. Nothing is switched on in tracefs, and no module is
 * pinned.
 */
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/trace_events.h>
#include <linux/xarray.h>

#include "base/lock.h"
#include "event_export.h"
#include "events.h"
#include "symbols/images.h"

#define NAME_SIZE	160
#define NUMBERS_MAX	(2 * KFT_EVENTS_MAX)

/* It stays until kftrace is unloaded, since the rings may hold its records. */
struct event {
	struct hlist_node link;
	struct trace_event number;	/* reserves @stand_in's type */
	struct trace_event_call stand_in;
	struct trace_event_file file;
	struct trace_event_call *attached;
	u32 fields_hash;
	bool wanted;			/* attach whenever its module is loaded */
	bool kept;
	bool changed;			/* its module has come back with other fields */
	char name[];
};

/* Guards what follows. The notifier takes it, so ftrace's event_mutex must not be taken inside. */
static DEFINE_MUTEX(lock);
static DEFINE_HASHTABLE(by_name, 9);
static DEFINE_XARRAY(by_number);
static unsigned int nr_numbers;

static u32 hash_text(const char *text, u32 hash)
{
	return jhash(text, strlen(text), hash);
}

static u32 hash_fields(const struct trace_event_call *call)
{
	const struct trace_event_fields *field = call->class->fields_array;
	u32 hash = 0;

	/* A system call's fields are made by a function, and never change. */
	for (; call->flags & TRACE_EVENT_FL_TRACEPOINT && field && field->type; field++)
		hash = hash_text(field->type, hash_text(field->name, hash + field->size));
	return hash;
}

static struct event *find(const char *name)
{
	struct event *event;

	lockdep_assert_held(&lock);
	hash_for_each_possible(by_name, event, link, hash_text(name, 0))
		if (!strcmp(event->name, name))
			return event;
	return NULL;
}

static struct event *create(const char *name, const struct trace_event_call *call)
{
	static struct trace_event_functions no_output;
	size_t size = strlen(name) + 1;
	struct event *event = nr_numbers < NUMBERS_MAX ?
			      kzalloc(struct_size(event, name, size), GFP_KERNEL) : NULL;

	if (!event)
		return NULL;
	memcpy(event->name, name, size);
	event->fields_hash = hash_fields(call);
	event->number.funcs = &no_output;
	event->stand_in.event.type = register_trace_event(&event->number);
	event->file.event_call = &event->stand_in;
	INIT_LIST_HEAD(&event->file.triggers);
	if (event->number.type && !xa_insert(&by_number, event->number.type, event, GFP_KERNEL)) {
		hash_add(by_name, &event->link, hash_text(name, 0));
		nr_numbers++;
		atomic_inc(&kft_names_generation);
		return event;
	}
	if (event->number.type)
		unregister_trace_event(&event->number);
	kfree(event);
	return NULL;
}

/*
 * Returns the event for @call, or NULL. If the fields have changed, the old records keep the old
 * number, so that no reader takes the new fields for theirs.
 */
static struct event *renumber_if_changed(struct event *old, const struct trace_event_call *call)
{
	struct event *event;

	if (!old->changed && old->fields_hash == hash_fields(call))
		return old;
	old->changed = true;
	event = create(old->name, call);
	if (!event)
		return NULL;
	hash_del(&old->link);
	kft_export_select(old->number.type, false);
	event->file.tr = old->file.tr;
	event->wanted = old->wanted;
	event->kept = old->kept;
	kft_export_select(event->number.type, event->wanted);
	return event;
}

static int attach(struct event *event, struct trace_event_call *call)
{
	int err = event->attached ? 0 : call->class->reg(call, TRACE_REG_REGISTER, &event->file);

	if (!err && !event->attached)
		event->attached = call;
	return err;
}

static void detach(struct event *event)
{
	if (event->attached)
		event->attached->class->reg(event->attached, TRACE_REG_UNREGISTER, &event->file);
	event->attached = NULL;
}

/* Returns the top-level instance's file, which pins the tracepoint's module, or NULL. */
static struct trace_event_file *get_event_file(const char *name)
{
	struct trace_event_file *file;
	char copy[NAME_SIZE], *rest = copy;

	lockdep_assert_held(&kft_config_lock);	/* see before_module_goes() */
	if (strscpy(copy, name, sizeof(copy)) < 0 || !strsep(&rest, ":") || !rest)
		return NULL;
	file = trace_get_event_file(NULL, copy, rest);
	return IS_ERR(file) ? NULL : file;
}

static int check_call(const struct trace_event_call *call, const char *name,
		      struct kft_parse_error *error)
{
	if (call->flags & TRACE_EVENT_FL_TRACEPOINT)
		return 0;
	if (strcmp(call->class->system, "syscalls"))
		return kft_reject(error, name, "a dynamic event, and not a tracepoint");
	return KFT_SYSCALL_EVENTS_ARE_EXPORTED ? 0 :
	       kft_reject(error, name, "needs Linux 5.19 or later; use raw_syscalls");
}

int kft_event_check(const char *name, struct kft_parse_error *error)
{
	struct trace_event_file *file = get_event_file(name);
	int err = 0;

	if (file) {
		err = check_call(file->event_call, name, error);
		trace_put_event_file(file);
		return err;
	}
	mutex_lock(&lock);
	if (!find(name))
		err = kft_reject(error, name, "expected a tracepoint, as in sched:sched_switch");
	mutex_unlock(&lock);
	return err;
}

/* Marks a known event as wanted, so that it is not missed if its module is coming just now. */
static bool want(const char *name, struct trace_array *instance)
{
	struct event *event;
	bool is_attached;

	mutex_lock(&lock);
	event = find(name);
	is_attached = event && event->attached;
	if (event) {
		event->file.tr = instance;
		event->wanted = true;
	}
	mutex_unlock(&lock);
	return is_attached;
}

int kft_event_prepare(const char *name, struct kft_parse_error *error)
{
	struct trace_array *instance = kft_export_start(error);
	struct trace_event_file *file;
	struct event *event;
	int err;

	if (IS_ERR(instance))
		return PTR_ERR(instance);
	file = want(name, instance) ? NULL : get_event_file(name);
	mutex_lock(&lock);
	event = find(name);
	err = file ? check_call(file->event_call, name, error) : event ? 0 : -ENOENT;
	if (file && !err) {
		event = event ? renumber_if_changed(event, file->event_call) :
				create(name, file->event_call);
		if (event) {
			event->file.tr = instance;
			event->wanted = true;
		}
		err = event ? attach(event, file->event_call) : -ENOMEM;
	}
	mutex_unlock(&lock);
	if (file)
		trace_put_event_file(file);
	return err ? kft_reject(error, NULL, "cannot attach to %s: %pe", name, ERR_PTR(err)) : 0;
}

void kft_event_keep(const char *name)
{
	struct event *event;

	mutex_lock(&lock);
	event = find(name);
	if (event)
		event->kept = true;
	mutex_unlock(&lock);
}

void kft_events_commit(void)
{
	struct event *event;
	unsigned int bucket;
	bool any = false;

	mutex_lock(&lock);
	hash_for_each(by_name, bucket, event, link) {
		kft_export_select(event->number.type, event->kept);
		if (!event->kept)
			detach(event);
		any |= event->kept;
		event->wanted = event->kept;
		event->kept = false;
		cond_resched();
	}
	mutex_unlock(&lock);
	if (!any)
		kft_export_stop();
}

static void call_comes(struct event *known, struct trace_event_call *call)
{
	struct event *event = renumber_if_changed(known, call);

	if (known->wanted && (!event || attach(event, call)))
		pr_warn("kftrace: cannot attach to the tracepoint %s\n", known->name);
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;
	char name[NAME_SIZE];
	unsigned int i;

	mutex_lock(&lock);
	for (i = 0; nr_numbers && i < module->num_trace_events; i++) {
		struct trace_event_call *call = module->trace_events[i];
		struct event *event;

		if (!(call->flags & TRACE_EVENT_FL_TRACEPOINT))
			continue;
		snprintf(name, sizeof(name), "%s:%s", call->class->system, call->tp->name);
		event = find(name);
		if (event && state == MODULE_STATE_COMING && !event->attached)
			call_comes(event, call);
		else if (event && state == MODULE_STATE_GOING && event->attached == call)
			detach(event);
	}
	mutex_unlock(&lock);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_module };

/*
 * A module whose init fails goes even if it is pinned. This runs before ftrace's notifier frees
 * its files, and waits for any user of get_event_file(). A later one cannot pin the module.
 */
static int before_module_goes(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_GOING) {
		mutex_lock(&kft_config_lock);
		mutex_unlock(&kft_config_lock);
	}
	return NOTIFY_DONE;
}

static struct notifier_block first_notifier = {
	.notifier_call = before_module_goes, .priority = INT_MAX,
};

const char *kft_event_name(unsigned int number)
{
	const struct event *event = xa_load(&by_number, number);

	return event ? event->name : NULL;
}

int kft_events_show(struct seq_file *out, void *unused)
{
	const struct event *event;
	unsigned long number;

	mutex_lock(&lock);
	xa_for_each(&by_number, number, event)
		seq_printf(out, "%lu %s %s\n", number, event->name,
			   event->changed ? "changed" : event->attached ? "on" : "off");
	mutex_unlock(&lock);
	return 0;
}

int kft_events_init(void)
{
	int err = register_module_notifier(&first_notifier);

	if (err)
		return err;
	err = register_tracepoint_module_notifier(&notifier);
	if (err)
		unregister_module_notifier(&first_notifier);
	return err;
}

void kft_events_exit(void)
{
	struct event *event;
	unsigned long number;

	unregister_tracepoint_module_notifier(&notifier);
	unregister_module_notifier(&first_notifier);
	xa_for_each(&by_number, number, event) {
		unregister_trace_event(&event->number);
		kfree(event);
	}
	xa_destroy(&by_number);
}
