// SPDX-License-Identifier: GPL-2.0
#include "marker.h"
#include "task_filter.h"
#include "trigger.h"

static void store(const char *text, u32 length, bool from_program)
{
	u32 size = KFT_EVENT_HEAD_SIZE + kft_text_size(length);
	struct kft_writer writer;
	struct kft_reservation res;

	preempt_disable_notrace();
	if (!(kft_slow_flags() & KFT_NOT_RECORDING) && kft_enter(&writer)) {
		writer.state = kft_state();
		if (kft_reserve(&writer, size, &res)) {
			u32 *at = kft_put_event_head(&writer, &res, KFT_REC_MARKER, size, 0);

			kft_put_text(at, text, length);
			kft_trigger_note_event();
		}
		if (from_program)
			kft_marker_triggers(&writer, text);
		kft_unname_if_filtered(&writer);
		kft_leave(&writer);
	}
	preempt_enable_notrace();
}

void kft_marker_write(const char *text, u32 length)
{
	store(text, length, true);
}

void kft_marker_note(const char *text)
{
	store(text, strlen(text), false);
}
