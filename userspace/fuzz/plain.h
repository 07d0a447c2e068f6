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

/*
 * The input of fuzz_profile is this head and the text of a profile. If a PLAIN_MARK follows, the
 * rest is a recording that is read beside it.
 */
#define PROFILE_VIEWS	13

enum profile_form { FORM_AS_IS, FORM_GZIP, FORM_SQL, PROFILE_FORMS };

struct profile_head {
	u8 view;
	u8 form;	/* with FORM_SQL, each line is a statement that builds the database */
	u8 damage;	/* to the finished file: 0 for none, 1 cuts it, and more flips these bits */
	u8 at[2];
};

#endif /* FUZZ_PLAIN_H */
