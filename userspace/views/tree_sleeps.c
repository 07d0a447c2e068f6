// SPDX-License-Identifier: GPL-2.0
/* Prints in a tree where its task slept and who woke it, and where it waited long for a CPU. */
#include "base/number.h"
#include "views/request_text.h"
#include "views/tree_view.h"

/* A task that is preempted for less than this gets no line. */
#define LONG_WAIT_NS	100000

/* A task still makes calls on its way off the CPU, but not for this long. */
#define SWITCH_NS	1000000

/* The frames of a waker's stack share lines of about this width. */
#define STACK_WIDTH	72

/* Begins a note at @place, about the @ns that its task spent off the CPU from @since_ns on. */
static unsigned int begin_absence(struct tree_view *view, const struct place *place, u64 since_ns,
				  u64 ns)
{
	struct line_owner owner = line_owner_on(place->track);
	unsigned int depth = tree_open_place(view, place);

	owner.ns = since_ns;
	tree_begin_note(&view->lines, owner, depth, ns);
	return depth;
}

static void write_waker_stack(struct tree_view *view, const struct kft_event *wake,
			      unsigned int depth)
{
	struct tree_lines *lines = &view->lines;
	u64 line_start = 0;
	unsigned int i;

	if (lines->text.options->lines || wake->stack_flags & KFT_STACK_SHED) {
		text_write_stack(&lines->text, lines->out, wake);
		return;
	}
	for (i = 0; i < wake->nr_frames; i++) {
		struct kft_frame frame = kft_event_frame(wake, i);

		/* What an interrupt has interrupted had no part in the wake-up. */
		if (i && frame.interrupted && kft_state_level(wake->state))
			break;
		if (!i || writer_offset(lines->out) - line_start > STACK_WIDTH) {
			if (i)
				tree_end_note(lines);
			tree_begin_note(lines, line_owner_of(wake), depth + 1, NO_TIME);
			line_start = writer_offset(lines->out);
			put_string(lines->out, i ? "<- " : "waker: ");
		} else {
			put_string(lines->out, " <- ");
		}
		put_symbol(lines->out, source_frame_symbol(lines->text.source, frame, wake->ns),
			   frame.address);
	}
	if (!wake->nr_frames)
		return;
	if (i == wake->nr_frames && wake->stack_flags & KFT_STACK_CUT)
		put_string(lines->out, " <- ...");
	tree_end_note(lines);
}

static void write_sleep(struct tree_view *view, const struct place *place,
			const struct sleep *sleep)
{
	u64 waker_request = track_state(place->track)->waker_request;
	const struct kft_event *wake = sleep->wake;
	unsigned int depth;

	depth = begin_absence(view, place, sleep->ns, sleep->sleeping_ns + sleep->runnable_ns);
	strand_did(strand_at(place), KFT_SCHED_SLEEP);
	if (!view->calls.follows || waker_request == place_request(place))
		waker_request = 0;
	put_sleep(view->lines.out, sleep, waker_request);
	tree_end_note(&view->lines);
	if (wake && wake->frames)
		write_waker_stack(view, wake, depth);
}

static void on_run(struct tree_view *view, const struct place *place, const struct kft_event *run)
{
	const struct sleep *sleep = view->calls.sched.sleep;
	struct track_state *state = track_state(place->track);
	u64 ns = sub_or_zero(run->ns, sleep ? sleep->ns : state->off_ns);
	bool was_preempted = state->off_ns && !state->sleeps &&
			     state->gaps == view->calls.gaps.count;

	if (view->calls.selected && selection_has_duration(view->calls.selection, ns)) {
		if (sleep) {
			write_sleep(view, place, sleep);
		} else if (was_preempted && ns >= LONG_WAIT_NS) {
			begin_absence(view, place, state->off_ns, ns);
			put_time(view->lines.out, "preempted: ", ns);
			put_string(view->lines.out, " waiting for a CPU");
			tree_end_note(&view->lines);
		}
	}
	*state = (struct track_state){ .noted_gaps = state->noted_gaps };
}

static void on_wake(struct tree_view *view, struct track *woken, const struct kft_event *wake)
{
	struct place waker = calls_place_of(&view->calls, wake);

	if (woken)
		track_state(woken)->waker_request = place_request(&waker);
	if (!tree_shows_place(view, &waker))
		return;
	strand_did(strand_at(&waker), KFT_SCHED_WAKE);
	tree_begin_note(&view->lines, line_owner_of(wake), tree_open_place(view, &waker), NO_TIME);
	put_string(view->lines.out, "wakes ");
	put_task_name(view->lines.out, woken ? woken->comm : NULL, kft_event_sched(wake).tid);
	tree_end_note(&view->lines);
}

void tree_on_sched(struct tree_view *view, const struct kft_event *event)
{
	const struct place *place = &view->calls.place;
	struct kft_sched sched = kft_event_sched(event);
	struct track_state *state;

	if (sched.what == KFT_SCHED_WAKE)
		on_wake(view, place->track, event);
	if (!place->track)
		return;
	state = track_state(place->track);
	if (sched.what == KFT_SCHED_RUN) {
		on_run(view, place, event);
	} else if (sched.what == KFT_SCHED_SLEEP || sched.what == KFT_SCHED_PREEMPT) {
		state->off_ns = event->ns;
		state->gaps = view->calls.gaps.count;
		state->sleeps = sched.what == KFT_SCHED_SLEEP;
		state->sleep_flags = sched.flags;
	}
}

void tree_note_last_sleep(struct tree_view *view, struct track *track)
{
	struct track_state state = *track_state(track);
	u64 ns = sub_or_zero(view->calls.latest_ns, state.off_ns);
	struct place place = calls_place_on(track);
	struct writer *out = view->lines.out;

	track_state(track)->off_ns = 0;
	if (!state.off_ns || state.gaps != view->calls.gaps.count ||
	    track->last.ns > state.off_ns + SWITCH_NS ||
	    !(place.call ? place.call->selected : place.run->selected) ||
	    !selection_has_duration(view->calls.selection, ns))
		return;
	begin_absence(view, &place, state.off_ns, NO_TIME);
	put_string(out, state.sleeps ? "went to sleep" : "preempted");
	put_sleep_kind(out, state.sleeps ? state.sleep_flags : 0);
	put_time(out, ", and had not run again by the trace's last event, ", ns);
	put_string(out, " later");
	tree_end_note(&view->lines);
}
