// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/critical_path.h"

const struct time_name *step_kind_name(unsigned int kind)
{
	static const struct time_name from_queued[] = {
		{ "queued", "queued_ns", "queued" },
		{ "device", "device_ns", "in the device" },
		{ "unknown", "unknown_ns", "hidden by lost events" },
	};

	return kind < STEP_QUEUED ? time_names + kind : from_queued + (kind - STEP_QUEUED);
}

static bool are_alike(const struct step *a, const struct step *b)
{
	return !a->is_mixed && a->func == b->func && a->queuer == b->queuer && a->via == b->via &&
	       !strcmp(a->link, b->link);
}

static bool is_same_context(const struct context *a, const struct context *b)
{
	return a->level == b->level && (a->level ? a->cpu == b->cpu : a->tid == b->tid);
}

/* Returns the step of @kind into which @step is folded, or NULL if it needs one of its own. */
static struct step *step_to_fold_into(struct critical_path *path, const struct step *step,
				      unsigned int kind)
{
	struct step *mixed = NULL;

	for (size_t i = path->count; i--;) {
		struct step *earlier = &path->steps[i];

		if (earlier->kind == kind && are_alike(earlier, step))
			return earlier;
		if (earlier->kind == kind && earlier->is_mixed)
			mixed = earlier;
	}
	return mixed;
}

void critical_path_add(struct critical_path *path, const struct step *step, unsigned int kind,
		       u64 ns)
{
	struct step *to = NULL;

	if (!ns && kind != STEP_QUEUED && kind != STEP_DEVICE)
		return;
	path->until_ns += ns;
	if (path->count >= STEPS_IN_ORDER)
		to = step_to_fold_into(path, step, kind);
	if (!to) {
		/* The steps after a long loop get some room, since they are often the last ones. */
		bool has_room = path->count < STEPS_IN_ORDER * 3 / 2;

		path->steps = xrealloc(path->steps, path->count + 1, sizeof(*step));
		to = &path->steps[path->count++];
		*to = has_room ? *step : (struct step){ .is_mixed = true };
		to->kind = (u8)kind;
		to->ns = 0;
		to->count = 0;
	}
	to->has_waker &= step->has_waker && is_same_context(&to->waker, &step->waker);
	to->is_spread |= !is_same_context(&to->context, &step->context);
	to->ns += ns;
	to->count++;
}

void critical_path_copy(struct critical_path *to, const struct critical_path *from)
{
	size_t size = from->count * sizeof(*from->steps);

	free(to->steps);
	*to = *from;
	to->steps = size ? memcpy(xcalloc(1, size), from->steps, size) : NULL;
}

void critical_path_sum(const struct critical_path *path, u64 ns[STEP_KINDS])
{
	for (size_t i = 0; i < path->count; i++)
		ns[path->steps[i].kind] += path->steps[i].ns;
}

void critical_path_free(struct critical_path *path)
{
	free(path->steps);
	*path = (struct critical_path){ 0 };
}
