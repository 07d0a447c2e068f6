// SPDX-License-Identifier: GPL-2.0
/* The extras "+event SYSTEM:NAME" and "+log". */
#include "extras.h"
#include "hooks/events.h"
#include "hooks/log.h"

static int events_prepare(const struct kft_rules *next, struct kft_parse_error *error)
{
	const struct kft_extra *extra;
	int err = 0;

	kft_for_each_extra(extra, next, &kft_event_extra) {
		err = err ?: kft_event_prepare(extra->argument, error);
		cond_resched();
	}
	return err;
}

static void events_commit(const struct kft_rules *filter)
{
	const struct kft_extra *extra;

	kft_for_each_extra(extra, filter, &kft_event_extra)
		kft_event_keep(extra->argument);
	kft_events_commit();
}

const struct kft_extra_kind kft_event_extra = {
	.name = "event",
	.most = KFT_EVENTS_MAX,
	.check = kft_event_check,
	.prepare = events_prepare,
	.commit = events_commit,
};

static int log_prepare(const struct kft_rules *next, struct kft_parse_error *error)
{
	int err = kft_extra_next(next, &kft_log_extra, NULL) ? kft_log_prepare() : 0;

	return err ? kft_reject(error, NULL, "cannot hook printk(): %pe", ERR_PTR(err)) : 0;
}

static void log_commit(const struct kft_rules *filter)
{
	kft_log_commit(kft_extra_next(filter, &kft_log_extra, NULL));
}

const struct kft_extra_kind kft_log_extra = {
	.name = "log",
	.most = 1,
	.prepare = log_prepare,
	.commit = log_commit,
};
