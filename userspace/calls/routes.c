// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "calls/routes.h"

/* Work can queue itself for ever, so a route keeps only so many hand-offs. */
#define HOPS_MAX	16

static struct route_slot *slot_at(void *data)
{
	return data;
}

#define route_in(owner)	(slot_at((owner)->data)->route)

static struct route *hold(struct route *route)
{
	if (route)
		route->holders++;
	return route;
}

void route_put(struct route *route)
{
	while (route && !--route->holders) {
		struct route *up = route->up;

		event_forget(&route->entry);
		event_forget(&route->exit);
		free(route);
		route = up;
	}
}

struct route *route_to(struct call *call)
{
	const struct route *run = call->run ? route_in(call->run) : NULL;
	struct route *first = NULL, **place = &first;
	struct handoff *handoff = NULL;

	for (; call && !route_in(call); call = caller_of(call)) {
		struct route *route = xcalloc(1, sizeof(*route));

		route->kind = call->is_gap_mark ? ROUTE_GAP_MARK : ROUTE_CALL;
		route->run = run;
		event_keep(&route->entry, &call->entry.event);
		route_in(call) = hold(route);
		*place = hold(route);
		place = &route->up;
		handoff = call->run;
	}
	*place = hold(call ? route_in(call) : handoff ? route_in(handoff) : NULL);
	return first;
}

struct route *route_above(struct call *call)
{
	if (caller_of(call))
		return route_to(caller_of(call));
	return hold(call->run ? route_in(call->run) : NULL);
}

static void add_handoff(const struct track *track, struct handoff *handoff)
{
	struct route *parent = handoff->parent ? route_in(handoff->parent) : NULL, *route;

	route = xcalloc(1, sizeof(*route));
	route->kind = ROUTE_HANDOFF;
	route->run = route;
	route->via = handoff->via;
	memcpy(route->link, handoff->link, sizeof(route->link));
	route->repeats = parent && (handoff->flags & KFT_HANDOFF_REARM || handoff->hops > HOPS_MAX);
	if (route->repeats)
		route->up = hold(parent->up);
	else
		route->up = handoff->queuer ? route_to(track->top) : hold(parent);
	route_in(handoff) = hold(route);
}

void route_note_handoff(const struct track *track, struct handoff *handoff)
{
	/* Nothing can run for the others. */
	if (handoff->state != HANDOFF_WAITING && handoff->state != HANDOFF_RUNNING)
		return;
	if (!route_in(handoff))
		add_handoff(track, handoff);
	route_in(handoff)->func = handoff->func;
	route_in(handoff)->func_ns = handoff->start_ns ?: handoff->queued_ns;
}

void route_end_call(struct call *call, const struct kft_event *exit, const struct result *result)
{
	struct route *route = route_in(call);

	if (route && exit && route->holders > 1) {
		event_keep(&route->exit, exit);
		route->result = *result;
	}
	route_put(route);
	route_in(call) = NULL;
}

void route_end_handoff(struct handoff *handoff)
{
	route_put(route_in(handoff));
}

bool run_is_within(const struct route *inner, const struct route *outer)
{
	while (inner && inner != outer)
		inner = inner->up ? inner->up->run : NULL;
	return inner == outer;
}
