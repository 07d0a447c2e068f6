/* SPDX-License-Identifier: GPL-2.0 */
/* Appends fields to a protocol buffer. A nested message is encoded first, in its own buffer. */
#ifndef BASE_PROTOBUF_H
#define BASE_PROTOBUF_H

#include "base/bytes.h"

/* Adds a field of any type that is a varint: a whole number, an enum or a bool. */
void proto_number(struct bytes *message, u32 field, u64 value);

/* Adds the eight bytes at @value as a fixed64 or a double. */
void proto_fixed64(struct bytes *message, u32 field, const void *value);

void proto_string(struct bytes *message, u32 field, const void *data, size_t size);

/* Adds @inner as a field of @message, and empties it. */
void proto_move(struct bytes *message, u32 field, struct bytes *inner);

#endif /* BASE_PROTOBUF_H */
