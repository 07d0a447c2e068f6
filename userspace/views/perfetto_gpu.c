// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "views/event_kinds.h"
#include "views/perfetto_gpu.h"

/* Calls of CUDA that nest deeper than this go to extra rows. */
#define API_DEPTH_MAX	16

struct api_call {
	struct kept_event kept;
	struct api_call *outer;
	unsigned int depth;
	u64 start_ns;		/* of its slice */
	struct arrows arrows;
};

struct launch {
	u64 seen;		/* how many of its EVENT_GPU have come */
	u64 launched;		/* how many there are; 0 until the call has come */
	u64 first_ns;		/* an arrow from the call's slice can end no earlier */
	struct arrows arrows;	/* those that begin at that slice, and have no end yet */
};

static u64 end_of(const struct kft_event *event)
{
	return event->ns + event->duration_ns;
}

/* Writes @event with the times and the shape of @item. */
static void write_event(struct lanes *lanes, struct lane *lane, const struct kft_event *event,
			struct item item)
{
	const struct event_kind *kind = event_kind_of(event);
	struct json *json;

	item.category = kind->json_type;
	item.name = event->text;
	item.name_size = event->text_size;
	item.has_args = true;
	json = lanes_open(lanes, lane, &item);
	if (event->type != EVENT_API) {
		json_u64_or_null(json, "pid", event->pid, event->pid);
		json_u64_or_null(json, "tid", event->tid, event->tid);
	}
	kind->put_json(json, lanes->source, event);
	lanes_close(lanes, &item);
}

/* Writes a slice that holds no other. @lane must be free from the time of @event on. */
static void write_slice(struct lanes *lanes, struct lane *lane, const struct kft_event *event,
			struct arrows arrows)
{
	struct item item = { .arrows = arrows };

	lane_place(lanes, lane, &item, event->ns, end_of(event));
	write_event(lanes, lane, event, item);
}

/* Writes a slice on @lane, or beside it if an earlier one is still going on. */
static void write_work(struct lanes *lanes, struct lane *lane, const struct kft_event *event,
		       struct arrows arrows)
{
	if (lane->reached_ns > event->ns + lanes->timeline->format->margin_ns)
		lane = lanes_overlaps(lanes, lane, event->ns);
	write_slice(lanes, lane, event, arrows);
}

static void end_api_call(struct lanes *lanes, struct lane *lane)
{
	struct api_call *call = lane->api;
	const struct kft_event *event = &call->kept.event;

	if (lane->open_calls)
		write_slice(lanes, lanes_overlaps(lanes, lane, event->ns), event, call->arrows);
	else
		write_event(lanes, lane, event, (struct item){
			.shape = SHAPE_SLICE, .ns = call->start_ns, .arrows = call->arrows,
			.end_ns = lane_end_slice(lanes, lane, end_of(event)),
		});
	lane->api = call->outer;
	lane->users--;
	event_forget(&call->kept);
	free(call);
}

void gpu_lanes_end_calls(struct gpu_lanes *gpu, struct lane *lane, u64 ns)
{
	while (lane->api && end_of(&lane->api->kept.event) < ns)
		end_api_call(gpu->lanes, lane);
}

/* Profilers number the calls of each process separately. */
static u64 launch_key(const struct kft_event *event)
{
	struct gpu_detail detail = event_gpu_detail(event);

	return hash_mix(hash_mix(hash_mix(0, detail.profile), event->pid), detail.correlation);
}

static struct launch *launch_of(struct gpu_lanes *gpu, const struct kft_event *event)
{
	struct launch *launch = map_get(&gpu->launches, launch_key(event));

	if (!launch) {
		launch = xcalloc(1, sizeof(*launch));
		map_put(&gpu->launches, launch_key(event), launch);
	}
	return launch;
}

static void forget_if_done(struct gpu_lanes *gpu, const struct kft_event *event,
			   struct launch *launch)
{
	if (!launch->launched || launch->seen < launch->launched)
		return;
	map_remove(&gpu->launches, launch_key(event));
	free(launch);
}

/* Returns the arrows from @event, an EVENT_API whose slice begins no later than @start_ns. */
static struct arrows begin_arrows(struct gpu_lanes *gpu, const struct kft_event *event,
				  u64 start_ns, bool wanted)
{
	u64 launched = event_gpu_detail(event).launched;
	struct arrows arrows = { 0 };
	struct launch *launch;

	if (!launched || launched == GPU_UNKNOWN)
		return arrows;
	launch = launch_of(gpu, event);
	/* The driver's call can have the time and the correlation of the runtime's around it. */
	if (launch->launched)
		return arrows;
	if (wanted && launch->seen < launched)
		arrows = lanes_arrows(gpu->lanes, "launch", launched - launch->seen);
	launch->launched = launched;
	launch->first_ns = start_ns + 1;
	launch->arrows = arrows;
	forget_if_done(gpu, event, launch);
	return arrows;
}

static bool can_nest(const struct lane *lane, const struct kft_event *event)
{
	return !lane->open_calls &&
	       (!lane->api || (lane->api->depth < API_DEPTH_MAX &&
			       end_of(event) <= end_of(&lane->api->kept.event)));
}

static void add_api_call(struct gpu_lanes *gpu, const struct kft_event *event)
{
	struct lanes *lanes = gpu->lanes;
	struct lane *lane = lanes_get(lanes, event);
	struct api_call *call;

	gpu_lanes_end_calls(gpu, lane, event->ns + 1);
	if (!can_nest(lane, event)) {
		write_slice(lanes, lanes_overlaps(lanes, lane, event->ns), event,
			    begin_arrows(gpu, event, event->ns + 1, true));
		return;
	}
	call = xcalloc(1, sizeof(*call));
	event_keep(&call->kept, event);
	call->outer = lane->api;
	call->depth = lane->api ? lane->api->depth + 1 : 1;
	call->start_ns = lane_begin_slice(lane, event->ns);
	call->arrows = begin_arrows(gpu, event, call->start_ns + 1, true);
	lane->api = call;
	lane->users++;
}

/*
 * An arrow cannot point back in time. Where a profile has work begin before its launch, the arrow
 * comes from an instant on the launching thread, at the time of the work.
 */
static struct arrows begin_early_arrow(struct lanes *lanes, const struct kft_event *event)
{
	struct item item = {
		.ns = event->ns, .category = "launch", .arrows = lanes_arrows(lanes, "launch", 1),
	};

	item_name(&item, "launch (no earlier than its work)");
	lanes_write(lanes, lanes_get(lanes, event), &item);
	return item.arrows;
}

/* Returns the arrow that ends at @event, an EVENT_GPU, if there is one. */
static struct arrows end_arrow(struct gpu_lanes *gpu, const struct kft_event *event, bool wanted)
{
	struct arrows arrow = { 0 };
	struct launch *launch;

	if (event_gpu_detail(event).launch_ns == GPU_UNKNOWN)
		return arrow;
	launch = launch_of(gpu, event);
	launch->seen++;
	if (launch->arrows.count && event->ns >= launch->first_ns) {
		arrow = launch->arrows;
		arrow.count = 1;
		launch->arrows.id++;
		launch->arrows.count--;
	} else if (wanted && (launch->arrows.count || !launch->launched)) {
		arrow = begin_early_arrow(gpu->lanes, event);
	}
	arrow.end_here = true;
	forget_if_done(gpu, event, launch);
	return arrow;
}

static void add_fault(struct lanes *lanes, const struct kft_event *event)
{
	bool on_gpu = event_gpu_detail(event).device != GPU_UNKNOWN;
	struct lane *lane = on_gpu ? lanes_get_gpu(lanes, event) : lanes_get(lanes, event);

	if (on_gpu && event->duration_ns)
		write_work(lanes, lane, event, (struct arrows){ 0 });
	else
		write_event(lanes, lane, event, (struct item){ .ns = event->ns });
}

void gpu_lanes_add(struct gpu_lanes *gpu, const struct kft_event *event, bool wanted)
{
	if (event->type == EVENT_GPU) {
		struct arrows arrow = end_arrow(gpu, event, wanted);

		if (wanted)
			write_work(gpu->lanes, lanes_get_gpu(gpu->lanes, event), event, arrow);
	} else if (event->type == EVENT_API && wanted) {
		add_api_call(gpu, event);
	} else if (event->type == EVENT_API) {
		begin_arrows(gpu, event, event->ns, false);
	} else if (wanted) {
		add_fault(gpu->lanes, event);
	}
}

void gpu_lanes_finish(struct gpu_lanes *gpu)
{
	for (size_t i = 0; i < gpu->lanes->all.count; i++) {
		struct lane *lane = gpu->lanes->all.items[i].value;

		while (lane->api)
			end_api_call(gpu->lanes, lane);
	}
	map_clear(&gpu->launches, free);
}
