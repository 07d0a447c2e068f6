// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "trace/value.h"
#include "types/endian.h"

enum value_state value_bytes(const struct value *value, u64 offset, void *to, size_t size)
{
	const struct span *end = value->spans + value->nr_spans;
	u8 *out = to;

	while (size) {
		const struct span *span = value->spans;
		size_t part;

		while (span < end && (offset < span->offset || offset - span->offset >= span->size))
			span++;
		if (span == end)
			return VALUE_UNKNOWN;
		if (!span->data)
			return span->io ? VALUE_IO : VALUE_FAULT;
		part = span->size - (offset - span->offset);
		part = MIN(part, size);
		memcpy(out, span->data + (offset - span->offset), part);
		out += part;
		offset += part;
		size -= part;
	}
	return VALUE_KNOWN;
}

enum value_state value_bits(const struct value *value, u64 bit_offset, unsigned int width,
			    bool is_signed, u64 *number)
{
	unsigned int shift = bit_offset % 8;
	u64 words[2] = { 0 }, bits;
	const struct span *first = value->spans;
	bool in_first = !bit_offset && value->nr_spans && !first->offset && first->data &&
			first->size >= width / 8;
	enum value_state state = VALUE_KNOWN;

	/* Most values are one register. Constant sizes spare them a call of memcpy(). */
	if (in_first && width == 64)
		memcpy(words, first->data, sizeof(u64));
	else if (in_first && width == 32)
		memcpy(words, first->data, sizeof(u32));
	else
		state = value_bytes(value, bit_offset / 8, words, (shift + width + 7) / 8);

	bits = shift ? words[0] >> shift | words[1] << (64 - shift) : words[0];
	bits <<= 64 - width;
	*number = is_signed ? (u64)((s64)bits >> (64 - width)) : bits >> (64 - width);
	return state;
}

enum value_state value_any(const struct value *value, u64 offset, u64 size)
{
	enum value_state state = VALUE_UNKNOWN;
	unsigned int i;

	for (i = 0; i < value->nr_spans; i++) {
		const struct span *span = &value->spans[i];

		if (offset < span->offset ? span->offset - offset >= size :
					    offset - span->offset >= span->size)
			continue;
		if (span->data)
			return VALUE_KNOWN;
		state = span->io ? VALUE_IO : VALUE_FAULT;
	}
	return state;
}

bool value_number(const struct value *value, u64 *number)
{
	const struct type *type = type_plain(value->type);

	if (type->kind != TYPE_INTEGER && type->kind != TYPE_BOOL && type->kind != TYPE_ENUM &&
	    type->kind != TYPE_POINTER)
		return false;
	if (!type->size || type->size > sizeof(*number) ||
	    value_bits(value, 0, 8 * (u32)type->size, type->is_signed, number) != VALUE_KNOWN)
		return false;
	if (type_is_big_endian(value->type))
		*number = swap_bytes(*number, type->size);
	return true;
}

const char *value_enumerator(const struct type *type, u64 number)
{
	u64 i;

	for (i = 0; type->kind == TYPE_ENUM && i < type->count; i++) {
		if (type->enumerators[i].value == number)
			return type->enumerators[i].name;
	}
	return NULL;
}

int value_errno(const struct value *value)
{
	const struct type *type = type_plain(value->type);
	u64 number;

	if (type->kind != TYPE_POINTER &&
	    (type->kind != TYPE_INTEGER || !type->is_signed || type->size < sizeof(int)))
		return 0;
	return value_number(value, &number) && -number <= ERRNO_MAX ? (int)-number : 0;
}

/* x86-64 and arm64 have the same errno numbers. strerrorname_np() would need glibc 2.32. */
#define E(name) \
	[E##name] = "E" #name
static const char *const errno_names[] = {
	E(PERM), E(NOENT), E(SRCH), E(INTR), E(IO), E(NXIO), E(2BIG), E(NOEXEC), E(BADF), E(CHILD),
	E(AGAIN), E(NOMEM), E(ACCES), E(FAULT), E(NOTBLK), E(BUSY), E(EXIST), E(XDEV), E(NODEV),
	E(NOTDIR), E(ISDIR), E(INVAL), E(NFILE), E(MFILE), E(NOTTY), E(TXTBSY), E(FBIG), E(NOSPC),
	E(SPIPE), E(ROFS), E(MLINK), E(PIPE), E(DOM), E(RANGE), E(DEADLK), E(NAMETOOLONG), E(NOLCK),
	E(NOSYS), E(NOTEMPTY), E(LOOP), E(NOMSG), E(IDRM), E(CHRNG), E(L2NSYNC), E(L3HLT), E(L3RST),
	E(LNRNG), E(UNATCH), E(NOCSI), E(L2HLT), E(BADE), E(BADR), E(XFULL), E(NOANO), E(BADRQC),
	E(BADSLT), E(BFONT), E(NOSTR), E(NODATA), E(TIME), E(NOSR), E(NONET), E(NOPKG), E(REMOTE),
	E(NOLINK), E(ADV), E(SRMNT), E(COMM), E(PROTO), E(MULTIHOP), E(DOTDOT), E(BADMSG),
	E(OVERFLOW), E(NOTUNIQ), E(BADFD), E(REMCHG), E(LIBACC), E(LIBBAD), E(LIBSCN), E(LIBMAX),
	E(LIBEXEC), E(ILSEQ), E(RESTART), E(STRPIPE), E(USERS), E(NOTSOCK), E(DESTADDRREQ),
	E(MSGSIZE), E(PROTOTYPE), E(NOPROTOOPT), E(PROTONOSUPPORT), E(SOCKTNOSUPPORT), E(OPNOTSUPP),
	E(PFNOSUPPORT), E(AFNOSUPPORT), E(ADDRINUSE), E(ADDRNOTAVAIL), E(NETDOWN), E(NETUNREACH),
	E(NETRESET), E(CONNABORTED), E(CONNRESET), E(NOBUFS), E(ISCONN), E(NOTCONN), E(SHUTDOWN),
	E(TOOMANYREFS), E(TIMEDOUT), E(CONNREFUSED), E(HOSTDOWN), E(HOSTUNREACH), E(ALREADY),
	E(INPROGRESS), E(STALE), E(UCLEAN), E(NOTNAM), E(NAVAIL), E(ISNAM), E(REMOTEIO), E(DQUOT),
	E(NOMEDIUM), E(MEDIUMTYPE), E(CANCELED), E(NOKEY), E(KEYEXPIRED), E(KEYREVOKED),
	E(KEYREJECTED), E(OWNERDEAD), E(NOTRECOVERABLE), E(RFKILL), E(HWPOISON),
	/* These are internal to the kernel, so <errno.h> lacks them. */
	[512] = "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
	"ERESTART_RESTARTBLOCK", "EPROBE_DEFER", "EOPENSTALE", "ENOPARAM", NULL,
	"EBADHANDLE", "ENOTSYNC", "EBADCOOKIE", "ENOTSUPP", "ETOOSMALL", "ESERVERFAULT",
	"EBADTYPE", "EJUKEBOX", "EIOCBQUEUED", "ERECALLCONFLICT", "ENOGRACE",
};

const char *errno_name(int number)
{
	return (size_t)number < ARRAY_SIZE(errno_names) ? errno_names[number] : NULL;
}
