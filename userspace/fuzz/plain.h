/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The input of fuzz_file is a recording without checksums and compression, which no mutation would
 * survive. Its first byte picks a view. Parts follow, each begun by PLAIN_MARK and a struct
 * plain_head. They have no sizes, so that a mutation can insert or remove bytes.
 */
#ifndef FUZZ_PLAIN_H
#define FUZZ_PLAIN_H

#include "kmod/lib/portable.h"

#define PLAIN_MARK	"\377PART"
#define PLAIN_MARK_SIZE	(sizeof(PLAIN_MARK) - 1)
#define PLAIN_VIEWS	27

/* A part has one of these kinds, or one of enum chunk_kind. */
#define PLAIN_BYTES	0	/* go into the file as they are */
#define PLAIN_BLOCK	7	/* one block, which is yet to be turned into columns */

struct plain_head {
	u8 kind;
	u8 cpu;
	u8 missing;	/* events of this CPU since its last part */
	u8 events;
};

#endif /* FUZZ_PLAIN_H */
