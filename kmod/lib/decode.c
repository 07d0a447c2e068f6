// SPDX-License-Identifier: GPL-2.0
#include "decode.h"

/* The unread part of one record. Reading past its end sets @bad and gives 0. */
struct body {
	const u8 *at;
	size_t left;
	bool bad;
};

static inline const u8 *take(struct body *body, size_t size)
{
	static const u8 zeroes[KFT_COMM_LEN];
	const u8 *at = body->at;

	if (size > body->left) {
		body->bad = true;
		return zeroes;
	}
	body->at += size;
	body->left -= size;
	return at;
}

static inline u32 take32(struct body *body)
{
	u32 word;

	memcpy(&word, take(body, sizeof(word)), sizeof(word));
	return word;
}

static inline u64 take64(struct body *body)
{
	return kft_word64(take(body, sizeof(u64)), 0);
}

static inline u64 take_address(const struct kft_decoder *decoder, struct body *body)
{
	u32 word = take32(body);

	if (word == KFT_ADDRESS_ESCAPE)
		return take64(body);
	return decoder->head.text_base + (u64)(s64)(s32)word;
}

static inline void take_nesting(struct body *body, struct kft_event *event)
{
	u32 word = take32(body);

	event->depth = (u16)word;
	event->call = (u16)(word >> 16);
}

static void take_text(struct body *body, struct kft_event *event)
{
	u32 size = take32(body);

	event->text = (const char *)take(body, size);
	event->text_size = (u16)size;
}

static inline u64 ticks_to_ns(const struct kft_decoder *decoder, u64 ticks)
{
	u64 whole = decoder->head.tick_ns >> 32, part = (u32)decoder->head.tick_ns;

	return ticks * whole + (ticks >> 32) * part + (((u32)ticks * part) >> 32);
}

/* Returns the record's size, or 0 if there is no whole record at @offset. */
static inline u32 record_at(const struct kft_decoder *decoder, u32 offset,
			    struct kft_record *record, struct body *body)
{
	u32 size;

	if (offset + sizeof(*record) > decoder->head.used)
		return 0;
	memcpy(record, decoder->block + offset, sizeof(*record));
	size = record->words * 4U;
	if (!size || offset + size > decoder->head.used)
		return 0;
	body->at = decoder->block + offset + sizeof(*record);
	body->left = size - sizeof(*record);
	body->bad = false;
	return size;
}

int kft_decoder_load(struct kft_decoder *decoder, const void *block, size_t size)
{
	struct kft_block head;
	u64 last_ns = decoder->last_ns;

	memset(decoder, 0, sizeof(*decoder));
	decoder->last_ns = last_ns;
	if (size < sizeof(head))
		return -EBADMSG;
	memcpy(&head, block, sizeof(head));
	if (head.magic != KFT_BLOCK_MAGIC || !head.version)
		return -EBADMSG;
	if (head.version > KFT_BLOCK_VERSION_2)
		return -EPROTONOSUPPORT;
	if (head.head_size < sizeof(head) || head.used < head.head_size || head.used > size ||
	    head.used > KFT_BLOCK_SIZE || head.skip > head.events)
		return -EBADMSG;

	decoder->head = head;
	decoder->block = block;
	decoder->offset = head.head_size;
	decoder->skip = head.skip;
	decoder->lost = head.lost_start;
	return 0;
}

static inline u64 stamp_to_ns(const struct kft_decoder *decoder, u32 stamp)
{
	u32 ticks = ((stamp & ~KFT_POSITION_MASK) - decoder->clock_stamp) >> KFT_POSITION_BITS;
	u64 ns = decoder->clock_ns + ticks_to_ns(decoder, ticks);

	/* Rounding can put a new CLOCK record before the last event, but time must not go back. */
	return ns > decoder->last_ns ? ns : decoder->last_ns;
}

static void set_clock(struct kft_decoder *decoder, struct body *body)
{
	decoder->clock_stamp = take32(body) & ~KFT_POSITION_MASK;
	decoder->clock_ns = take64(body);
	decoder->has_clock = true;
}

/* A gap ends at the next event. If the block has none, it lasted until the block was read. */
static u64 gap_end_ns(const struct kft_decoder *decoder)
{
	struct kft_decoder ahead = *decoder;
	struct kft_record record;
	struct body body;
	u32 size;

	while ((size = record_at(&ahead, ahead.offset, &record, &body))) {
		if (record.type == KFT_REC_CLOCK)
			set_clock(&ahead, &body);
		else if (record.type >= KFT_REC_FIRST_EVENT)
			return stamp_to_ns(&ahead, take32(&body));
		ahead.offset += size;
	}
	return decoder->head.read_ns;
}

static int make_gap(const struct kft_decoder *decoder, struct kft_event *event, u64 count,
		    u16 causes)
{
	memset(event, 0, sizeof(*event));
	event->type = KFT_REC_LOST;
	event->cpu = decoder->head.cpu;
	event->ns = decoder->last_ns;
	event->until_ns = gap_end_ns(decoder);
	event->count = count;
	event->causes = causes;
	return 1;
}

/* Makes a gap and returns 1 if the CPU's @total of lost events has grown, and otherwise 0. */
static int report_lost(struct kft_decoder *decoder, struct kft_event *event, u64 total, u16 causes)
{
	u64 before = decoder->lost;

	if (total <= before)
		return 0;
	decoder->lost = total;
	return make_gap(decoder, event, total - before, causes);
}

/* Takes in a context record. Returns 1 if that made a gap in @event, and otherwise 0. */
static int read_context(struct kft_decoder *decoder, const struct kft_record *record,
			struct body *body, struct kft_event *event)
{
	switch (record->type) {
	case KFT_REC_CLOCK:
		set_clock(decoder, body);
		decoder->epoch = record->aux;
		break;
	case KFT_REC_TASK:
		decoder->tid = take32(body);
		decoder->pid = take32(body);
		memcpy(decoder->comm, take(body, KFT_COMM_LEN), KFT_COMM_LEN - 1);
		decoder->has_task = true;
		break;
	case KFT_REC_LOST:
		return report_lost(decoder, event, take64(body), record->aux);
	default:
		break;
	}
	return 0;
}

static bool take_body(struct body *body, struct kft_event *event, u16 size)
{
	event->body = take(body, size);
	event->body_size = size;
	return !body->bad;
}

static bool read_handoff(const struct kft_decoder *decoder, struct body *body,
			 struct kft_event *event)
{
	struct kft_handoff handoff;

	event->func = take_address(decoder, body);
	if (!take_body(body, event, sizeof(handoff)))
		return false;
	handoff = kft_event_handoff(event);
	event->depth = (u16)handoff.depth;
	event->call = (u16)(handoff.level << KFT_CALL_LEVEL_SHIFT & KFT_CALL_LEVEL);
	event->duration_ns = ticks_to_ns(decoder, handoff.queued_ticks);
	take_text(body, event);
	return handoff.what <= KFT_HANDOFF_CANCEL && handoff.via < KFT_VIAS && handoff.level <= 3;
}

static bool read_tracepoint(struct body *body, struct kft_event *event)
{
	u32 size;

	take_nesting(body, event);
	size = take32(body);
	return size >= KFT_TRACEPOINT_HEAD && size <= body->left &&
	       take_body(body, event, (u16)size);
}

/* Reads the fields of an event of version 2. */
static bool read_later_event(const struct kft_decoder *decoder, struct body *body,
			     struct kft_event *event)
{
	switch (event->type) {
	case KFT_REC_SCHED:
		return take_body(body, event, sizeof(struct kft_sched)) &&
		       kft_event_sched(event).what <= KFT_SCHED_IRQ_LEAVE &&
		       kft_event_sched(event).level <= 2;
	case KFT_REC_HANDOFF:
		return read_handoff(decoder, body, event);
	case KFT_REC_TRACEPOINT:
		return read_tracepoint(body, event);
	case KFT_REC_LOG:
		take_nesting(body, event);
		take_text(body, event);
		return true;
	case KFT_REC_USER_REGS:
	case KFT_REC_USER_BYTES:
	case KFT_REC_USER_MAP:
		return take_body(body, event, (u16)body->left);
	default:
		return false;
	}
}

static inline bool read_event(const struct kft_decoder *decoder, const struct kft_record *record,
			      struct body *body, struct kft_event *event)
{
	u64 ticks;

	memset(event, 0, sizeof(*event));
	event->type = record->type;
	event->state = record->aux;
	event->epoch = decoder->epoch;
	event->cpu = decoder->head.cpu;
	event->tid = decoder->tid;
	event->pid = decoder->pid;
	memcpy(event->comm, decoder->comm, sizeof(event->comm));
	event->stamp = take32(body);
	event->ns = stamp_to_ns(decoder, event->stamp);

	switch (record->type) {
	case KFT_REC_ENTRY:
	case KFT_REC_CALL:
		event->func = take_address(decoder, body);
		event->caller = take_address(decoder, body);
		if (record->type == KFT_REC_CALL)
			take_nesting(body, event);
		event->args = body->at;
		event->nr_args = (u16)(body->left / sizeof(u64));
		break;
	case KFT_REC_EXIT:
		event->func = take_address(decoder, body);
		take_nesting(body, event);
		ticks = take64(body);
		event->duration_ns = ticks_to_ns(decoder, ticks);
		event->stamp -= (u32)ticks << KFT_POSITION_BITS;
		event->retval = take64(body);
		break;
	case KFT_REC_TRIGGER:
		event->func = take_address(decoder, body);
		take_text(body, event);
		break;
	case KFT_REC_MARKER:
		take_text(body, event);
		break;
	default:
		if (!read_later_event(decoder, body, event))
			return false;
	}
	return !body->bad && event->nr_args <= KFT_ARGS_MAX &&
	       decoder->has_clock && decoder->has_task;
}

bool kft_event_counter(const struct kft_event *event, unsigned int *offset,
		       struct kft_counted *counted)
{
	struct body body;
	const u8 *name;
	u32 size, i;

	if (*offset >= event->body_size || event->type != KFT_REC_EXIT)
		return false;
	body = (struct body){ .at = event->body + *offset, .left = event->body_size - *offset };
	counted->count = take64(&body);
	size = take32(&body);
	name = take(&body, (size + 3) & ~3U);
	if (body.bad || !size || size > KFT_COUNTER_NAME_MAX)
		return false;
	for (i = 0; i < size; i++)
		if (name[i] > 'z' || (!isalnum(name[i]) && name[i] != '-'))
			return false;
	memcpy(counted->name, name, size);
	counted->name[size] = '\0';
	*offset = (unsigned int)(body.at - event->body);
	return true;
}

static bool read_counters(struct body *body, struct kft_event *event)
{
	unsigned int offset = 0, count = 0;
	struct kft_counted counted;

	if (event->type != KFT_REC_EXIT || !take_body(body, event, (u16)body->left))
		return false;
	while (kft_event_counter(event, &offset, &counted))
		count++;
	return offset == event->body_size && count <= KFT_COUNTERS_MAX;
}

static bool read_attachment(const struct kft_decoder *decoder, struct kft_record *record,
			    struct body *body, struct kft_event *event)
{
	if (record->type == KFT_REC_STACK_REF &&
	    (record->aux >= decoder->offset || !record_at(decoder, record->aux, record, body) ||
	     record->type != KFT_REC_STACK))
		return false;

	switch (record->type) {
	case KFT_REC_STACK:
		event->frames = body->at;
		event->nr_frames = (u16)(body->left / sizeof(u64));
		event->stack_flags = record->aux;
		break;
	case KFT_REC_VALUES:
		event->layout = take32(body);
		event->values = body->at;
		event->values_size = (u16)body->left;
		break;
	case KFT_REC_USTACK:
		event->ustack = take32(body);
		break;
	case KFT_REC_OPEN:
		event->cpu = take32(body);
		event->call |= record->aux & KFT_CALL_LISTED;
		break;
	case KFT_REC_COUNTERS:
		return read_counters(body, event);
	case KFT_REC_REGS:
		event->regs_known = take64(body);
		event->regs = body->at;
		event->nr_regs = (u16)(body->left / sizeof(u64));
		break;
	default:
		break;
	}
	return !body->bad && event->nr_frames <= KFT_STACK_MAX_FRAMES;
}

static inline bool read_attachments(struct kft_decoder *decoder, struct kft_event *event)
{
	struct kft_record record;
	struct body body;
	u32 size;

	while ((size = record_at(decoder, decoder->offset, &record, &body)) &&
	       record.type >= KFT_REC_FIRST_ATTACHMENT) {
		if (!read_attachment(decoder, &record, &body, event))
			return false;
		decoder->offset += size;
	}
	return true;
}

int kft_decode(struct kft_decoder *decoder, struct kft_event *event)
{
	u64 overwritten = decoder->head.overwritten;

	if (overwritten) {
		decoder->head.overwritten = 0;
		return make_gap(decoder, event, overwritten, KFT_GAP_OVERWRITTEN);
	}
	while (decoder->offset < decoder->head.used) {
		struct kft_record record;
		struct body body;
		u32 size = record_at(decoder, decoder->offset, &record, &body);

		if (!size || record.type >= KFT_REC_FIRST_ATTACHMENT)
			return -EBADMSG;
		decoder->offset += size;

		if (record.type < KFT_REC_FIRST_EVENT) {
			int found = read_context(decoder, &record, &body, event);

			if (body.bad)
				return -EBADMSG;
			if (found)
				return 1;
			continue;
		}
		if (!read_event(decoder, &record, &body, event) ||
		    !read_attachments(decoder, event))
			return -EBADMSG;
		decoder->last_ns = event->ns;
		if (!decoder->skip)
			return 1;
		decoder->skip--;
	}
	return report_lost(decoder, event, decoder->head.lost_end, decoder->head.causes);
}

struct kft_frame kft_event_frame(const struct kft_event *event, unsigned int index)
{
	u64 word = kft_word64(event->frames, index);
	struct kft_frame frame = {
		.address = word >> KFT_FRAME_ADDRESS_SHIFT | 0xffffULL << 48,
		.position = (int)((event->stamp + word) & KFT_POSITION_MASK),
		.interrupted = word & KFT_FRAME_INTERRUPTED,
	};

	if (word & KFT_FRAME_NO_POSITION)
		frame.position = -1;
	return frame;
}

bool kft_event_value(const struct kft_event *event, unsigned int *offset, struct kft_fetched *value)
{
	struct kft_value head;

	if (*offset + sizeof(head) > event->values_size)
		return false;
	memcpy(&head, event->values + *offset, sizeof(head));
	if (*offset + sizeof(head) + head.size > event->values_size)
		return false;
	value->data = event->values + *offset + sizeof(head);
	value->size = head.size;
	value->status = head.status;
	*offset += sizeof(head) + ((head.size + 3U) & ~3U);
	return true;
}

void kft_state_text(u16 state, char text[6])
{
	static const char depth[] = ".123456789abcdef";
	bool soft = state & KFT_STATE_SOFTIRQ, hard = state & KFT_STATE_HARDIRQ;

	text[0] = ".bdD"[!!(state & KFT_STATE_IRQS_OFF) * 2 + !!(state & KFT_STATE_BH_OFF)];
	text[1] = ".N"[!!(state & KFT_STATE_RESCHED)];
	if (state & KFT_STATE_NMI)
		text[2] = "zZ"[hard];
	else
		text[2] = ".shH"[hard * 2 + soft];
	text[3] = depth[state & KFT_STATE_PREEMPT];
	text[4] = depth[(state & KFT_STATE_MIGRATE) >> 4];
	text[5] = '\0';
}

const char *kft_cause_name(unsigned int cause)
{
	static const char *const names[KFT_LOST_CAUSES] = {
		[KFT_LOST_FULL] = "full",
		[KFT_LOST_SHED] = "shed",
		[KFT_LOST_NESTED] = "nested",
		[KFT_LOST_MISSED] = "missed",
		[KFT_LOST_SCOPE] = "scope",
		[KFT_LOST_SUSPEND] = "suspend",
		[KFT_LOST_NO_RING] = "no_ring",
	};

	return cause < KFT_LOST_CAUSES ? names[cause] : "unknown";
}

const char *kft_via_name(unsigned int via)
{
	static const char *const names[KFT_VIAS] = {
		[KFT_VIA_WORKQUEUE] = "workqueue",
		[KFT_VIA_KTHREAD_WORK] = "kthread_work",
		[KFT_VIA_TIMER] = "timer",
		[KFT_VIA_HRTIMER] = "hrtimer",
		[KFT_VIA_TASKLET] = "tasklet",
		[KFT_VIA_IRQ_WORK] = "irq_work",
		[KFT_VIA_SMP_CALL] = "smp_call",
		[KFT_VIA_TASK_WORK] = "task_work",
		[KFT_VIA_RCU] = "rcu",
		[KFT_VIA_LINK] = "link",
	};

	return via < KFT_VIAS ? names[via] : "unknown";
}

u16 kft_block_version(const void *block, u32 used)
{
	const u8 *bytes = block;
	u32 offset = sizeof(struct kft_block);

	/* The first two bytes of a record are its type and its length. */
	for (; offset + sizeof(struct kft_record) <= used && bytes[offset + 1];
	     offset += bytes[offset + 1] * 4U)
		if (bytes[offset] >= KFT_REC_FIRST_VERSION_2 &&
		    bytes[offset] < KFT_REC_FIRST_ATTACHMENT)
			return KFT_BLOCK_VERSION_2;
	return KFT_BLOCK_VERSION;
}
