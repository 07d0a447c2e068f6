// SPDX-License-Identifier: GPL-2.0
#include "attach.h"
#include "counts.h"
#include "errlog.h"
#include "extras.h"
#include "filtered.h"
#include "freeze.h"
#include "hooks/entry.h"
#include "hooks/ftrace.h"
#include "hooks/mechanisms.h"
#include "hooks/oops.h"
#include "hooks/returns.h"
#include "hooks/sched.h"
#include "hooks/stub.h"
#include "hooks/stuck.h"
#include "hooks/watch.h"
#include "links.h"
#include "probe/handoff.h"
#include "probe/scope_table.h"
#include "probe/task_filter.h"
#include "resolve.h"
#include "site_table.h"
#include "symbols/variables.h"
#include "triggers.h"

struct kft_config kft_config = { .args = true, .wrap = true };
static bool stopping;
static bool needs_retry;	/* memory ran out in a refresh for a module */

/* Releases what the live table does not need. */
static void release_unused(void)
{
	if (!kft_sites_live()->follow_serial)
		kft_mechanisms_stop();
	if (!kft_sites_live()->sched)
		kft_sched_stop();
	if (!kft_sites_live()->scoped)
		kft_returns_stop();
	kft_stub_expect(kft_sites_live()->wraps);
}

/* Marks in @sites the callbacks of the waiting objects, and gives up those that it lacks. */
static void await_callbacks(struct kft_sites *sites)
{
	atomic_long_add(kft_waiting_sift(kft_handoff_await, sites), &kft_handoff_stats.untraced);
}

/* Makes @next, which prepare() returned for @config, the live table, and frees the old one. */
static void publish(struct kft_sites *next, const struct kft_config *config)
{
	struct kft_sites *before = kft_sites_live();

	/* This is done again below, for the objects that are queued in between. */
	await_callbacks(next);
	rcu_assign_pointer(kft_sites, next);
	assign_bit(KFT_SLOW_COUNT, &kft_live.slow_flags, next->counts);
	kft_entry_commit(before, next);
	kft_extras_commit(stopping ? NULL : config->lists[KFT_FILTER]);
	if (before != &kft_no_sites) {
		kft_wait_for_writers();
		kft_fast_paths_reset();
		await_callbacks(next);
		kft_counts_gather(before);
		kft_sites_free(before);
	}
	release_unused();
	if (needs_retry && !stopping)
		pr_info("kftrace: the hooks match the rules again\n");
	needs_retry = false;
}

/* Undoes prepare() for a table that will not be published. */
static void discard(struct kft_sites *next)
{
	kft_entry_commit(next, kft_sites_live());
	kft_sites_free(next);
	release_unused();
}

/*
 * Does all that can fail: builds the table for @config, and adds its hooks to those of the live
 * table. @by_user is set for a change that a user asked for, and clear for a refresh.
 */
static struct kft_sites *prepare(const struct kft_config *config, bool by_user)
{
	struct kft_sites *next = stopping ? &kft_no_sites : kft_sites_build(config);
	int err = PTR_ERR_OR_ZERO(next);

	lockdep_assert_held(&kft_config_lock);
	if (!err && by_user && kft_sites_have_unhooked_trigger(next))
		err = -EOPNOTSUPP;
	if (!err && next->scoped)
		err = kft_returns_start();
	if (!err && next->sched)
		err = kft_sched_start();
	if (!err && next->follow_serial && !kft_sites_live()->follow_serial) {
		err = kft_mechanisms_start();
		kft_wait_for_writers();
		kft_forget_filtered_task(NULL);
	}
	if (!err && next->wraps)
		kft_stub_expect(true);
	err = err ?: kft_entry_prepare(kft_sites_live(), next);
	if (!err)
		return next;
	needs_retry |= !by_user && err == -ENOMEM;
	if (!IS_ERR(next))
		kft_sites_free(next);
	release_unused();
	return ERR_PTR(err);
}

static int rebuild(const struct kft_config *config, bool by_user)
{
	struct kft_sites *next = prepare(config, by_user);

	if (!IS_ERR(next))
		publish(next, config);
	return PTR_ERR_OR_ZERO(next);
}

static int explain_error(int err, struct kft_parse_error *error)
{
	if (err == -EBUSY)
		kft_reject(error, NULL, "ftrace is switched off: sysctl kernel.ftrace_enabled=1");
	else if (err == -EOPNOTSUPP)
		kft_reject(error, NULL, "the return that a trigger needs cannot be hooked");
	else if (err == -ENODEV)
		kft_reject(error, NULL, "ftrace has shut itself down after a fault: see dmesg");
	else if (err)
		kft_reject(error, NULL, "cannot attach: %pe", ERR_PTR(err));
	return err;
}

int kft_attach_check(struct kft_parse_error *error)
{
	return explain_error(kft_ftrace_check(), error);
}

int kft_attach_refresh(struct kft_parse_error *error)
{
	return explain_error(rebuild(&kft_config, false), error);
}

void kft_attach_retry(void)
{
	/* The first failure has been reported, so another one is not. */
	if (needs_retry)
		rebuild(&kft_config, false);
}

/* Completes the new filter of @next, and puts @next in force. */
static int rebuild_with_extras(const struct kft_config *next, const struct kft_rules *edits,
			       bool replace, struct kft_parse_error *error)
{
	const struct kft_rules *live = kft_config.lists[KFT_FILTER];
	struct kft_rules *filter = next->lists[KFT_FILTER];
	int err = kft_extras_edit(filter, replace ? NULL : live, edits, error);

	if (err)
		return err;
	err = kft_extras_prepare(filter, error) ?: explain_error(rebuild(next, true), error);
	if (err)
		kft_extras_commit(live);
	return err;
}

int kft_attach_edit(enum kft_list list, const struct kft_rules *edits, bool replace,
		    struct kft_parse_error *error)
{
	struct kft_config next;
	int err;

	mutex_lock(&kft_config_lock);
	next = kft_config;
	next.lists[list] = kft_rules_edit(replace ? NULL : next.lists[list], edits);
	err = PTR_ERR_OR_ZERO(next.lists[list]);
	if (err == -E2BIG)
		kft_reject(error, NULL, "more than %d rules: use globs", KFT_RULES_MAX);
	else if (!err && list == KFT_FILTER)
		err = rebuild_with_extras(&next, edits, replace, error);
	else
		err = explain_error(err ?: rebuild(&next, true), error);
	if (!err)
		swap(next, kft_config);
	mutex_unlock(&kft_config_lock);

	kft_rules_free(next.lists[list]);
	return err;
}

/* Disarms the triggers that are in @unused but not in force, and frees @unused. */
static void retire_triggers(struct kft_triggers *unused)
{
	struct kft_parse_error error;
	unsigned int i;

	kft_watches_commit(unused, kft_config.triggers);
	/* A failed change may have taken the debug register of a watch that is still in force. */
	if (kft_watches_prepare(NULL, kft_config.triggers, &error))
		kft_errlog_add("triggers", NULL, &error);
	kft_oops_hooks_commit(kft_config.triggers);
	kft_stuck_commit(kft_config.triggers);
	kft_wait_for_writers();
	for (i = 0; unused && i < unused->count; i++)
		if (!kft_triggers_hold(kft_config.triggers, unused->all[i]))
			kft_freeze_on_disarm(unused->all[i]);
	kft_triggers_free(unused);
}

/*
 * Arms the triggers of @next while the live ones stay armed. Watches come last, because a new
 * one may have to take the debug register of an old one.
 */
static int arm_triggers(const struct kft_config *next, struct kft_parse_error *error)
{
	int err = kft_oops_hooks_prepare(next->triggers) ?: kft_stuck_prepare(next->triggers);
	struct kft_sites *sites = err ? ERR_PTR(err) : prepare(next, true);

	if (IS_ERR(sites))
		return explain_error(PTR_ERR(sites), error);
	err = kft_watches_prepare(kft_config.triggers, next->triggers, error);
	if (err)
		discard(sites);
	else
		publish(sites, next);
	return err;
}

int kft_attach_edit_triggers(const struct kft_triggers *edits, bool replace,
			     struct kft_parse_error *error)
{
	struct kft_config next;
	int err;

	mutex_lock(&kft_config_lock);
	next = kft_config;
	next.triggers = kft_triggers_edit(kft_config.triggers, edits, replace, error);
	err = PTR_ERR_OR_ZERO(next.triggers);
	if (!err) {
		err = arm_triggers(&next, error);
		if (!err) {
			swap(next.triggers, kft_config.triggers);
			rcu_assign_pointer(kft_armed, kft_config.triggers);
		}
		retire_triggers(next.triggers);
	}
	mutex_unlock(&kft_config_lock);
	return err;
}

void kft_attach_resume(void)
{
	mutex_lock(&kft_config_lock);
	kft_waiting_sift(NULL, NULL);
	mutex_unlock(&kft_config_lock);
}

void kft_attach_set_args(bool on)
{
	mutex_lock(&kft_config_lock);
	WRITE_ONCE(kft_config.args, on);
	kft_sites_set_args(kft_sites_live(), on);
	mutex_unlock(&kft_config_lock);
}

void kft_attach_set_stack(bool on)
{
	mutex_lock(&kft_config_lock);
	assign_bit(KFT_SLOW_STACK, &kft_live.slow_flags, on);
	kft_entry_tune();
	mutex_unlock(&kft_config_lock);
}

static bool *mode_of(struct kft_config *config, enum kft_mode mode)
{
	if (mode == KFT_MODE_WRAP)
		return &config->wrap;
	return mode == KFT_MODE_GRAPH ? &config->graph : &config->count;
}

int kft_attach_set_mode(enum kft_mode mode, bool on, struct kft_parse_error *error)
{
	bool *live = mode_of(&kft_config, mode);
	struct kft_config next;
	int err = 0;

	mutex_lock(&kft_config_lock);
	next = kft_config;
	*mode_of(&next, mode) = on;
	if (on != *live)
		err = rebuild(&next, true);
	if (!err)
		WRITE_ONCE(*live, on);
	mutex_unlock(&kft_config_lock);
	return explain_error(err, error);
}

static void free_config(void)
{
	unsigned int list;

	for (list = 0; list < KFT_LISTS; list++)
		kft_rules_free(kft_config.lists[list]);
	kft_filtered_clear();
	kft_links_exit();
	kft_fetch_progs_exit();
	kft_variables_exit();
	kft_symbols_exit();
	kft_images_exit();
}

int kft_attach_init(void)
{
	unsigned int list;
	int err = 0;

	kft_fast_paths_reset();
	for (list = 0; list < KFT_LISTS; list++) {
		kft_config.lists[list] = kft_rules_new();
		if (!kft_config.lists[list])
			err = -ENOMEM;
	}
	mutex_lock(&kft_config_lock);
	err = err ?: kft_images_init();
	kft_stub_expect(false);
	mutex_unlock(&kft_config_lock);
	if (err)
		free_config();
	return err;
}

void kft_attach_stop(void)
{
	struct kft_triggers *triggers = kft_config.triggers;

	mutex_lock(&kft_config_lock);
	stopping = true;
	publish(&kft_no_sites, NULL);
	RCU_INIT_POINTER(kft_armed, NULL);
	kft_config.triggers = NULL;
	retire_triggers(triggers);
	kft_trigger_flush_stop();
	mutex_unlock(&kft_config_lock);
}

void kft_attach_exit(void)
{
	kft_ftrace_exit();
	free_config();
}
