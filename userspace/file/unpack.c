// SPDX-License-Identifier: GPL-2.0
/* Rebuilds blocks from columns. Reading past the end of a column sets @bad and gives zeroes. */
#include "file/columns.h"

static inline u8 take_byte(struct unpacker *unpacker, enum column which)
{
	if (unpacker->at[which] != unpacker->end[which])
		return *unpacker->at[which]++;
	unpacker->bad = true;
	return 0;
}

static inline u64 take_varint(struct unpacker *unpacker, enum column which)
{
	unsigned int shift;
	u64 value = 0;

	for (shift = 0; shift < 64; shift += 7) {
		u8 byte = take_byte(unpacker, which);

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	unpacker->bad = true;
	return 0;
}

static bool take_bytes(struct unpacker *unpacker, enum column which, void *to, size_t size)
{
	if (size > (size_t)(unpacker->end[which] - unpacker->at[which]))
		return false;
	memcpy(to, unpacker->at[which], size);
	unpacker->at[which] += size;
	return true;
}

static inline void take_change(struct unpacker *unpacker, u64 *latest)
{
	u64 folded = take_varint(unpacker, COLUMN_VALUES);

	*latest += folded >> 1 ^ -(folded & 1);
}

static inline u32 take_stamp(struct unpacker *unpacker, u32 position)
{
	struct history *history = &unpacker->history;
	u32 ticks = take_byte(unpacker, COLUMN_TICKS_LOW);

	ticks |= (u32)take_varint(unpacker, COLUMN_TICKS_HIGH) << 8;
	history->ticks = (history->ticks + ticks) & TICK_MASK;
	history->position = position & KFT_POSITION_MASK;
	return history->ticks << KFT_POSITION_BITS | history->position;
}

static inline void set_word(u8 *record, unsigned int index, u32 word)
{
	memcpy(record + index * sizeof(word), &word, sizeof(word));
}

static inline void unpack_exit(struct unpacker *unpacker, const struct shape_key *key, u8 *record)
{
	struct history *history = &unpacker->history;
	const struct open_slot *slot = history_slot(history, key->nesting);
	u64 *retval = &history->shapes[slot->shape].retval, rest, duration;

	set_word(record, 1, take_stamp(unpacker, slot->stamp + key->step));
	set_word(record, 2, key->func ^ slot->func);
	set_word(record, 3, key->nesting);
	rest = take_varint(unpacker, COLUMN_DURATIONS);
	duration = history_duration(history, slot) +
		   (rest << KFT_TICK_BITS | rest >> (64 - KFT_TICK_BITS));
	if (take_byte(unpacker, COLUMN_CHANGES))
		take_change(unpacker, retval);
	memcpy(record + 16, &duration, sizeof(duration));
	memcpy(record + 24, retval, sizeof(*retval));
}

static inline void unpack_entry(struct unpacker *unpacker, u32 number, u8 *record)
{
	struct history *history = &unpacker->history;
	struct shape *shape = &history->shapes[number];
	const struct shape_key *key = &shape->key;
	u32 stamp = take_stamp(unpacker, history->position + key->step);
	unsigned int fixed = 4, nr_args, changes, i;

	set_word(record, 1, stamp);
	set_word(record, 2, key->func);
	set_word(record, 3, key->caller);
	if (record[0] == KFT_REC_CALL) {
		set_word(record, fixed++, key->nesting);
		*history_slot(history, key->nesting) =
			(struct open_slot){ key->func, stamp, number };
	}
	nr_args = (record[1] - fixed) / 2;
	changes = nr_args ? take_byte(unpacker, COLUMN_CHANGES) : 0;
	for (; changes; changes &= changes - 1)
		take_change(unpacker, &shape->args[__builtin_ctz(changes)]);
	for (i = 0; i < nr_args; i++)
		memcpy(record + 4 * fixed + 8 * i, &shape->args[i], sizeof(u64));
}

static size_t unpack_verbatim(struct unpacker *unpacker, u8 *record, size_t room)
{
	size_t size;

	if (room < 4 || !take_bytes(unpacker, COLUMN_VERBATIM, record, 4))
		return 0;
	size = record[1] * 4U;
	if (!size || size > room || !take_bytes(unpacker, COLUMN_VERBATIM, record + 4, size - 4))
		return 0;
	history_note_verbatim(&unpacker->history, record);
	return size;
}

/* Returns how much of @room it has filled, or 0 for damage. */
static inline size_t unpack_record(struct unpacker *unpacker, u8 *record, size_t room)
{
	struct history *history = &unpacker->history;
	u64 code = take_varint(unpacker, COLUMN_CODES), number = code - CODE_FIRST_SHAPE;
	struct shape_key key;
	size_t size;

	if (code == CODE_RECORD)
		return unpack_verbatim(unpacker, record, room);
	if (code == CODE_REST)
		return take_bytes(unpacker, COLUMN_VERBATIM, record, room) ? room : 0;
	if (code == CODE_NEW_SHAPE) {
		if (history->nr_shapes == SHAPES_MAX ||
		    !take_bytes(unpacker, COLUMN_SHAPES, &key, sizeof(key)) ||
		    !shaped_words(key.first))
			return 0;
		number = history_add_shape(history, &key);
	}
	if (number >= history->nr_shapes)
		return 0;
	key = history->shapes[number].key;
	size = (key.first >> 8 & 0xff) * 4U;
	if (size > room)
		return 0;
	set_word(record, 0, key.first);
	if (record[0] == KFT_REC_EXIT)
		unpack_exit(unpacker, &key, record);
	else
		unpack_entry(unpacker, (u32)number, record);
	return size;
}

bool unpack_start(struct unpacker *unpacker, const u8 *data, size_t size)
{
	size_t at = NR_COLUMNS * sizeof(u32);
	unsigned int i;

	history_restart(&unpacker->history);
	unpacker->bad = true;
	if (size < at)
		return false;
	for (i = 0; i < NR_COLUMNS; i++) {
		if (word_at(data, i) > size - at)
			return false;
		unpacker->at[i] = data + at;
		at += word_at(data, i);
		unpacker->end[i] = data + at;
	}
	unpacker->bad = at != size;
	return !unpacker->bad;
}

int unpack_block(struct unpacker *unpacker, u8 block[KFT_BLOCK_SIZE])
{
	u8 *latest = unpacker->history.head;
	struct kft_block head;
	size_t at, size;

	if (unpacker->bad)
		return -EBADMSG;
	if (unpacker->at[COLUMN_HEADS] == unpacker->end[COLUMN_HEADS])
		return 0;
	for (at = 0; at < sizeof(head); at++)
		latest[at] += take_byte(unpacker, COLUMN_HEADS);
	memcpy(&head, latest, sizeof(head));
	memcpy(block, latest, sizeof(head));
	unpacker->bad |= head.used < sizeof(head) || head.used > KFT_BLOCK_SIZE;

	for (; at < head.used && !unpacker->bad; at += size) {
		size = unpack_record(unpacker, block + at, head.used - at);
		unpacker->bad |= !size;
	}
	return unpacker->bad ? -EBADMSG : head.used;
}

void unpack_free(struct unpacker *unpacker)
{
	history_restart(&unpacker->history);
}
