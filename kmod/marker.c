// SPDX-License-Identifier: GPL-2.0
#include "freeze.h"
#include "marker.h"
#include "record.h"

static void store(const char *text, u32 length, bool from_program)
{
	u32 size = 8 + kft_text_size(length);
	struct kft_writer writer;
	struct kft_slot slot;

	preempt_disable_notrace();
	if (!(kft_detours() & KFT_NOT_RECORDING) && kft_enter(&writer)) {
		writer.state = kft_state(1);
		if (kft_reserve(&writer, size, &slot)) {
			slot.words[0] = kft_first_word(KFT_REC_MARKER, size, writer.state);
			slot.words[1] = kft_stamp(slot.ticks, 0);
			kft_put_text(slot.words + 2, text, length);
			kft_freeze_note_event();
		}
		if (from_program)
			kft_marker_triggers(&writer, text);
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
