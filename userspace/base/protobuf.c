// SPDX-License-Identifier: GPL-2.0
#include <pb_encode.h>

#include "base/protobuf.h"

/* The most that a tag and a varint take. With this much room, no encoding can fail. */
#define HEAD_MAX	15

static pb_ostream_t begin_field(struct bytes *message, u32 field, pb_wire_type_t type, size_t size)
{
	pb_ostream_t stream = pb_ostream_from_buffer(bytes_reserve(message, HEAD_MAX + size),
						     HEAD_MAX + size);

	pb_encode_tag(&stream, type, field);
	return stream;
}

void proto_number(struct bytes *message, u32 field, u64 value)
{
	pb_ostream_t stream = begin_field(message, field, PB_WT_VARINT, 0);

	pb_encode_varint(&stream, value);
	message->size += stream.bytes_written;
}

void proto_fixed64(struct bytes *message, u32 field, const void *value)
{
	pb_ostream_t stream = begin_field(message, field, PB_WT_64BIT, 0);

	pb_encode_fixed64(&stream, value);
	message->size += stream.bytes_written;
}

void proto_string(struct bytes *message, u32 field, const void *data, size_t size)
{
	pb_ostream_t stream = begin_field(message, field, PB_WT_STRING, size);

	/* pb_encode_string() would copy a byte at a time. */
	pb_encode_varint(&stream, size);
	message->size += stream.bytes_written;
	if (size)
		bytes_add(message, data, size);
}

void proto_move(struct bytes *message, u32 field, struct bytes *inner)
{
	proto_string(message, field, inner->data, inner->size);
	inner->size = 0;
}
