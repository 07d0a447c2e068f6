// SPDX-License-Identifier: GPL-2.0
/* Splits blocks into columns, as file/columns.h describes. */
#include "file/columns.h"

#define TABLE_SIZE	(1U << SHAPE_HASH_BITS)

/* No column grows by more than this for one block, so nothing below checks for room. */
#define BLOCK_GROWTH	(2 * KFT_BLOCK_SIZE)

static inline void put_byte(struct packer *packer, enum column which, u8 byte)
{
	struct bytes *column = &packer->columns[which];

	column->data[column->size++] = byte;
}

static inline void put_varint(struct packer *packer, enum column which, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		put_byte(packer, which, (u8)value | 0x80);
	put_byte(packer, which, (u8)value);
}

static inline bool put_change(struct packer *packer, u64 *latest, u64 value)
{
	u64 change = value - *latest;

	if (!change)
		return false;
	put_varint(packer, COLUMN_VALUES, change << 1 ^ -(change >> 63));
	*latest = value;
	return true;
}

/* Writes the code of the shape and returns its number, or -1 if there is no room for it. */
static inline int put_shape(struct packer *packer, const struct shape_key *key)
{
	struct history *history = &packer->history;
	u32 mix = ((key->first * 31 + key->func) * 8191 + key->caller) * 127 + key->nesting;
	u32 at = (mix * 61 + key->step) * 0x9e3779b1U >> (32 - SHAPE_HASH_BITS);

	for (; packer->table[at]; at = (at + 1) % TABLE_SIZE) {
		int number = packer->table[at] - 1;

		if (!memcmp(&history->shapes[number].key, key, sizeof(*key))) {
			put_varint(packer, COLUMN_CODES, CODE_FIRST_SHAPE + (u64)number);
			return number;
		}
	}
	if (history->nr_shapes == SHAPES_MAX)
		return -1;
	put_byte(packer, COLUMN_CODES, CODE_NEW_SHAPE);
	bytes_add(&packer->columns[COLUMN_SHAPES], key, sizeof(*key));
	packer->table[at] = (u16)(history->nr_shapes + 1);
	return (int)history_add_shape(history, key);
}

static inline void put_stamp(struct packer *packer, u32 stamp)
{
	struct history *history = &packer->history;
	u32 ticks = ((stamp >> KFT_POSITION_BITS) - history->ticks) & TICK_MASK;

	put_byte(packer, COLUMN_TICKS_LOW, (u8)ticks);
	put_varint(packer, COLUMN_TICKS_HIGH, ticks >> 8);
	history->ticks = stamp >> KFT_POSITION_BITS;
	history->position = stamp & KFT_POSITION_MASK;
}

static inline bool pack_exit(struct packer *packer, const u8 *record)
{
	struct history *history = &packer->history;
	const struct open_slot *slot = history_slot(history, word_at(record, 3));
	u32 stamp = word_at(record, 1);
	struct shape_key key = {
		.first = word_at(record, 0),
		.func = word_at(record, 2) ^ slot->func,
		.nesting = word_at(record, 3),
		.step = (stamp - slot->stamp) & KFT_POSITION_MASK,
	};
	u64 rest;

	if (put_shape(packer, &key) < 0)
		return false;
	put_stamp(packer, stamp);
	rest = kft_word64(record, 2) - history_duration(history, slot);
	put_varint(packer, COLUMN_DURATIONS, rest >> KFT_TICK_BITS | rest << (64 - KFT_TICK_BITS));
	put_byte(packer, COLUMN_CHANGES,
		 put_change(packer, &history->shapes[slot->shape].retval, kft_word64(record, 3)));
	return true;
}

static inline bool pack_entry(struct packer *packer, const u8 *record, unsigned int fixed)
{
	struct history *history = &packer->history;
	unsigned int nr_args = (record[1] - fixed) / 2, changes = 0, i;
	u32 stamp = word_at(record, 1);
	struct shape_key key = {
		.first = word_at(record, 0),
		.func = word_at(record, 2),
		.caller = word_at(record, 3),
		.nesting = record[0] == KFT_REC_CALL ? word_at(record, 4) : 0,
		.step = (stamp - history->position) & KFT_POSITION_MASK,
	};
	int number;

	if (key.func == KFT_ADDRESS_ESCAPE || key.caller == KFT_ADDRESS_ESCAPE)
		return false;
	number = put_shape(packer, &key);
	if (number < 0)
		return false;
	put_stamp(packer, stamp);
	if (record[0] == KFT_REC_CALL)
		*history_slot(history, key.nesting) = (struct open_slot){ key.func, stamp, number };
	for (i = 0; i < nr_args; i++)
		changes |= (unsigned int)put_change(packer, &history->shapes[number].args[i],
						    kft_word64(record + 4 * fixed, i)) << i;
	if (nr_args)
		put_byte(packer, COLUMN_CHANGES, (u8)changes);
	return true;
}

static inline void pack_record(struct packer *packer, const u8 *record)
{
	unsigned int fixed = shaped_words(word_at(record, 0));

	if (fixed && (record[0] == KFT_REC_EXIT ? pack_exit(packer, record) :
						  pack_entry(packer, record, fixed)))
		return;
	put_byte(packer, COLUMN_CODES, CODE_RECORD);
	bytes_add(&packer->columns[COLUMN_VERBATIM], record, record[1] * 4U);
	history_note_verbatim(&packer->history, record);
}

void pack_block(struct packer *packer, const void *block)
{
	const u8 *bytes = block;
	struct kft_block head;
	size_t at;

	if (!packer->table)
		packer->table = xcalloc(TABLE_SIZE, sizeof(*packer->table));
	for (at = 0; at < NR_COLUMNS; at++)
		bytes_reserve(&packer->columns[at], BLOCK_GROWTH);

	memcpy(&head, block, sizeof(head));
	for (at = 0; at < sizeof(head); at++)
		put_byte(packer, COLUMN_HEADS, bytes[at] - packer->history.head[at]);
	memcpy(packer->history.head, block, sizeof(head));

	while (at + 4 <= head.used && bytes[at + 1] && at + bytes[at + 1] * 4U <= head.used) {
		pack_record(packer, bytes + at);
		at += bytes[at + 1] * 4U;
	}
	if (at < head.used) {
		put_byte(packer, COLUMN_CODES, CODE_REST);
		bytes_add(&packer->columns[COLUMN_VERBATIM], bytes + at, head.used - at);
	}
}

size_t pack_size(const struct packer *packer)
{
	size_t size = 0, i;

	for (i = 0; i < NR_COLUMNS; i++)
		size += packer->columns[i].size;
	return size;
}

void pack_parts(const struct packer *packer, u32 sizes[NR_COLUMNS],
		struct bytes parts[NR_COLUMNS + 1])
{
	size_t i;

	parts[0] = (struct bytes){ .data = (u8 *)sizes, .size = NR_COLUMNS * sizeof(*sizes) };
	for (i = 0; i < NR_COLUMNS; i++) {
		sizes[i] = (u32)packer->columns[i].size;
		parts[i + 1] = packer->columns[i];
	}
}

void pack_restart(struct packer *packer)
{
	size_t i;

	history_restart(&packer->history);
	if (packer->table)
		memset(packer->table, 0, TABLE_SIZE * sizeof(*packer->table));
	for (i = 0; i < NR_COLUMNS; i++)
		packer->columns[i].size = 0;
}

void pack_free(struct packer *packer)
{
	size_t i;

	history_restart(&packer->history);
	free(packer->table);
	for (i = 0; i < NR_COLUMNS; i++)
		bytes_free(&packer->columns[i]);
}
