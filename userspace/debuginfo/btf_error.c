// SPDX-License-Identifier: GPL-2.0
/*
 * Tells BTF that is too new for libbpf from BTF that is damaged. libbpf returns EINVAL for both, so
 * we find the type at which it stops. If that type's kind exists, the library is too old.
 */
#include "base/memory.h"
#include "base/message.h"
#include "debuginfo/btf_reader.h"
#include "kmod/lib/pattern.h"

/* The size of the original header. Newer ones are longer, and libbpf skips unknown fields. */
#define HEADER_SIZE	24
#define LAYOUT_LEN_AT	28	/* offset of layout_len: the size of a table with a word per kind */

#define NAME_OFF_MAX	0xffffff
#define TYPE_SIZE_MAX	(sizeof(struct btf_type) + 0xffff * sizeof(struct btf_member))

/* The names of the kinds from BTF_KIND_FLOAT on. Every libbpf knows the earlier ones. */
static const char *const later_kinds[] = {
	"FLOAT", "DECL_TAG", "TYPE_TAG", "ENUM64", "LOC_PARAM", "LOC_PROTO", "LOCSEC",
};

static bool met_unknown_kind;

static const char *owner(const char *image)
{
	return strcmp(image, KFT_KERNEL_NAME) ? shown(image) : "the kernel";
}

void btf_error_too_new(struct btf_error *error, const char *image, const char *what)
{
	snprintf(error->text, sizeof(error->text),
		 "libbpf %s is too old for the BTF of %s, which has %s", libbpf_release(),
		 owner(image), what);
	error->advice = "build kftrace with a newer libbpf, copy one from 'make static' on a newer machine, or give DWARF with --debuginfo";
}

static void error_damaged(struct btf_error *error, const char *image)
{
	snprintf(error->text, sizeof(error->text), "the BTF of %s is damaged", owner(image));
	error->advice = "install or build it again, or give DWARF with --debuginfo";
}

/* @raw is the type at which libbpf stopped. @nr_kinds is from the BTF's header; 0 if unknown. */
static void diagnose_type(struct btf_error *error, const char *image, const struct btf_type *raw,
			  u32 nr_kinds)
{
	unsigned int kind = full_kind(raw), later = kind - BTF_KIND_FLOAT;
	char what[32];

	if (raw->name_off > NAME_OFF_MAX || kind < BTF_KIND_FLOAT ||
	    (later >= ARRAY_SIZE(later_kinds) && kind >= nr_kinds)) {
		error_damaged(error, image);
		return;
	}
	if (later < ARRAY_SIZE(later_kinds))
		snprintf(what, sizeof(what), "types of kind %s", later_kinds[later]);
	else
		snprintf(what, sizeof(what), "types of kind %u", kind);
	btf_error_too_new(error, image, what);
}

/* A libbpf without FLOAT reads four bits of a kind, and so takes a TYPE_TAG for a pointer. */
const struct btf_type *btf_misread_type(const struct btf *btf, u32 first_id)
{
	const struct btf_type *raw;

	for (u32 id = first_id; !libbpf_has_float && (raw = btf__type_by_id(btf, id)); id++) {
		if (full_kind(raw) >= BTF_KIND_FLOAT)
			return raw;
	}
	return NULL;
}

/* Returns whether the header's types and strings lie within the data. */
static bool read_header(struct btf_header *header, const void *data, size_t size)
{
	if (size < HEADER_SIZE)
		return false;
	memcpy(header, data, HEADER_SIZE);
	return header->magic == BTF_MAGIC && header->hdr_len >= HEADER_SIZE &&
	       (u64)header->hdr_len + header->type_off + header->type_len <= size &&
	       (u64)header->hdr_len + header->str_off + header->str_len <= size;
}

/* Only base BTF has the empty string at the start of its string section. */
bool btf_is_split(const void *data, size_t size)
{
	struct btf_header header;

	return read_header(&header, data, size) &&
	       (!header.str_len || ((const char *)data)[(u64)header.hdr_len + header.str_off]);
}

static int capture_log(enum libbpf_print_level level, const char *format, va_list args)
{
	if (strstr(format, "Unsupported BTF_KIND"))
		met_unknown_kind = true;
	return 0;
}

/* Gives libbpf the first @size bytes of the types in @copy, which follow room for a header. */
static struct btf *parse_prefix(u8 *copy, u32 size)
{
	const struct btf_header header = {
		.magic = BTF_MAGIC, .version = BTF_VERSION, .hdr_len = HEADER_SIZE,
		.type_len = size, .str_off = size, .str_len = 1,
	};
	u8 *strings = copy + HEADER_SIZE + size, kept = *strings;
	struct btf *btf;

	memcpy(copy, &header, HEADER_SIZE);
	*strings = '\0';
	met_unknown_kind = false;
	libbpf_set_print(capture_log);
	btf = btf_or_null(btf__new(copy, HEADER_SIZE + size + 1));
	libbpf_set_print(NULL);
	*strings = kept;
	return btf;
}

/* The offset of the first type whose kind libbpf does not know, by bisection. */
static u32 find_stop(u8 *copy, u32 size)
{
	u32 low = sizeof(struct btf_type) / 4, high = size / 4;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		btf__free(parse_prefix(copy, 4 * middle));
		if (met_unknown_kind)
			high = middle;
		else
			low = middle + 1;
	}
	return 4 * low - sizeof(struct btf_type);
}

void btf_diagnose(struct btf_error *error, const char *image, const void *data, size_t size)
{
	u8 *copy __free(free) = NULL;
	const struct btf_type *raw;
	struct btf_header header;
	u32 layout_len = 0, room, stop;
	struct btf *start;

	if (size > INT32_MAX || !read_header(&header, data, size)) {
		error_damaged(error, image);
		return;
	}
	if (header.version > BTF_VERSION) {
		btf_error_too_new(error, image, "a newer header");
		return;
	}
	if (header.hdr_len >= LAYOUT_LEN_AT + sizeof(layout_len))
		memcpy(&layout_len, (const u8 *)data + LAYOUT_LEN_AT, sizeof(layout_len));

	/* Kind 0 is invalid, so libbpf stops at the latest in the zeros after the types. */
	room = header.type_len + TYPE_SIZE_MAX + sizeof(struct btf_type);
	copy = xcalloc(HEADER_SIZE + room + 1, 1);
	memcpy(copy + HEADER_SIZE, (const u8 *)data + header.hdr_len + header.type_off,
	       header.type_len);
	stop = find_stop(copy, room);
	start = parse_prefix(copy, stop);
	raw = start ? btf_misread_type(start, 1) : NULL;
	diagnose_type(error, image, raw ?: (const void *)(copy + HEADER_SIZE + stop),
		      layout_len / 4);
	btf__free(start);
}
