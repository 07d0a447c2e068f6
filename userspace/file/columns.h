/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Splits ring blocks into columns of similar bytes, which compress far better, and joins them
 * again. Documentation/file-format.md specifies the transform. pack.c and unpack.c are its two
 * directions, and must keep the same history.
 */
#ifndef FILE_COLUMNS_H
#define FILE_COLUMNS_H

#include "base/array.h"
#include "base/bytes.h"
#include "kmod/lib/decode.h"

/* Files of format 1 depend on these values. Changing one needs a new format beside the old. */
_Static_assert(sizeof(struct kft_block) == 96 && KFT_BLOCK_SIZE == 8192 && KFT_ARGS_MAX == 8 &&
	       KFT_TICK_BITS == 20 && KFT_POSITION_BITS == 12, "the transform of format 1");

enum column {
	COLUMN_HEADS,
	COLUMN_CODES,
	COLUMN_SHAPES,
	COLUMN_TICKS_LOW,
	COLUMN_TICKS_HIGH,
	COLUMN_DURATIONS,
	COLUMN_CHANGES,
	COLUMN_VALUES,
	COLUMN_VERBATIM,
	NR_COLUMNS
};

enum code {
	CODE_RECORD,		/* one record, verbatim */
	CODE_REST,		/* the rest of the block, verbatim */
	CODE_NEW_SHAPE,
	CODE_FIRST_SHAPE,
};

#define SHAPES_MAX		8192
#define SHAPE_HASH_BITS		14
#define OPEN_DEPTHS		64
#define TICK_MASK		((1U << KFT_TICK_BITS) - 1)
#define EXIT_WORDS		8

/* A shape is the part of an ENTRY, CALL or EXIT that recurs from one record to another. */
struct shape_key {
	u32 first;		/* the struct kft_record */
	u32 func;
	u32 caller;
	u32 nesting;
	u32 step;		/* how far the stack position has moved */
};

struct shape {
	struct shape_key key;
	u64 args[KFT_ARGS_MAX];	/* the values in the latest record of this shape */
	u64 retval;
};

/* The latest CALL at a level and depth. */
struct open_slot {
	u32 func;
	u32 stamp;
	u32 shape;
};

/*
 * What packer and unpacker both know from the records so far. It is zero at the start of a chunk.
 */
struct history {
	u8 head[sizeof(struct kft_block)];
	u32 ticks;
	u32 position;
	struct open_slot open[4][OPEN_DEPTHS];
	u32 nr_shapes;
	struct shape *shapes;
};

/* Starts zeroed. */
struct packer {
	struct history history;
	u16 *table;		/* shape numbers plus 1, by hash */
	struct bytes columns[NR_COLUMNS];
};

/* Starts zeroed. */
struct unpacker {
	struct history history;
	const u8 *at[NR_COLUMNS];
	const u8 *end[NR_COLUMNS];
	bool bad;
};

/* Takes any block whose @used lies between the size of its head and KFT_BLOCK_SIZE. */
void pack_block(struct packer *packer, const void *block);

size_t pack_size(const struct packer *packer);

/* Lays out a chunk's contents, which last until pack_restart(). @sizes is the first part. */
void pack_parts(const struct packer *packer, u32 sizes[NR_COLUMNS],
		struct bytes parts[NR_COLUMNS + 1]);
void pack_restart(struct packer *packer);
void pack_free(struct packer *packer);

/* The unpacker is safe on any bytes. @data must stay valid until its last block has been read. */
bool unpack_start(struct unpacker *unpacker, const u8 *data, size_t size);

/* Returns the size of the next block, 0 at the end, or -EBADMSG. */
int unpack_block(struct unpacker *unpacker, u8 block[KFT_BLOCK_SIZE]);
void unpack_free(struct unpacker *unpacker);

static inline u32 word_at(const u8 *record, unsigned int index)
{
	u32 word;

	memcpy(&word, record + index * sizeof(word), sizeof(word));
	return word;
}

/* Returns the index of the word after a record's fixed part, or 0 if it must be kept verbatim. */
static inline unsigned int shaped_words(u32 first)
{
	unsigned int type = (u8)first, words = (u8)(first >> 8);
	unsigned int fixed = type == KFT_REC_CALL ? 5 : 4;

	if (type == KFT_REC_EXIT)
		return words == EXIT_WORDS ? fixed : 0;
	if (type != KFT_REC_ENTRY && type != KFT_REC_CALL)
		return 0;
	return words >= fixed && words <= fixed + 2 * KFT_ARGS_MAX && !((words - fixed) & 1) ?
	       fixed : 0;
}

static inline struct open_slot *history_slot(struct history *history, u32 nesting)
{
	unsigned int level = (nesting >> 16 & KFT_CALL_LEVEL) >> KFT_CALL_LEVEL_SHIFT;

	return &history->open[level][nesting % OPEN_DEPTHS];
}

static inline void history_note_verbatim(struct history *history, const u8 *record)
{
	if (record[0] == KFT_REC_CLOCK && record[1] > 1)
		history->ticks = word_at(record, 1) >> KFT_POSITION_BITS;
}

/* Predicts the low bits of an EXIT's duration, assuming that @slot holds its CALL. */
static inline u64 history_duration(const struct history *history, const struct open_slot *slot)
{
	return (history->ticks - (slot->stamp >> KFT_POSITION_BITS)) & TICK_MASK;
}

/* Returns the new shape's number. */
static inline u32 history_add_shape(struct history *history, const struct shape_key *key)
{
	array_add(history->shapes, history->nr_shapes, (struct shape){ .key = *key });
	return history->nr_shapes - 1;
}

static inline void history_restart(struct history *history)
{
	free(history->shapes);
	memset(history, 0, sizeof(*history));
}

#endif /* FILE_COLUMNS_H */
