/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the module's ring blocks into streams of events, one stream for each CPU. */
#ifndef TRACE_BLOCKS_H
#define TRACE_BLOCKS_H

#include "trace/source.h"

/*
 * Gets the next block of stream number @index. The block must stay valid until the next
 * call for that stream. Returns 1 with a block, 0 at the end, or -1 after a message.
 */
typedef int next_block_fn(struct source *source, unsigned int index, const void **block,
			  size_t *size);

/* Adds @count streams to @source, whose blocks come from @next_block. */
void source_add_blocks(struct source *source, unsigned int count, next_block_fn *next_block);

#endif /* TRACE_BLOCKS_H */
