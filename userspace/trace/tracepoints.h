/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The formats of a trace's tracepoints, and the fields of their records. A format is the text
 * that tracefs gives. It may come from an untrusted file, and so may the records.
 */
#ifndef TRACE_TRACEPOINTS_H
#define TRACE_TRACEPOINTS_H

#include "base/bytes.h"
#include "base/map.h"
#include "kmod/lib/decode.h"

enum tracepoint_kind {
	TRACEPOINT_NUMBER,
	TRACEPOINT_POINTER,
	TRACEPOINT_FUNCTION,	/* an address that the format prints as a symbol */
	TRACEPOINT_CONSTANT,	/* the address of a string in the kernel */
	TRACEPOINT_TEXT,
	TRACEPOINT_ARRAY,
};

/* A field of variable size holds the offset of its bytes, from the record's start or its end. */
enum tracepoint_place { TRACEPOINT_IN_PLACE, TRACEPOINT_DATA_LOC, TRACEPOINT_REL_LOC };

struct tracepoint_field {
	char *name;		/* an identifier */
	enum tracepoint_kind kind;
	enum tracepoint_place place;
	u16 offset, size;
	u8 item_size;		/* 1, 2, 4 or 8 */
	bool is_signed;
};

struct tracepoint {
	char *name;		/* SYSTEM:NAME, which needs no escaping */
	const char *short_name;	/* NAME, within it */
	char *format;		/* NULL if it could not be had */
	struct tracepoint_field *fields;	/* without the common ones */
	size_t nr_fields;
	u64 hits;		/* counted only while recording */
	bool is_parsed;
	bool has_addresses;	/* a field is a TRACEPOINT_FUNCTION or a TRACEPOINT_CONSTANT */
	bool is_unprintable;	/* for tracepoint_text.c */
};

/* Asks the running kernel. The caller frees an answer, which is NULL if there is none. */
struct format_finder {
	/* Gives SYSTEM:NAME and a newline, and then the format if it is still known. */
	char *(*format)(struct format_finder *self, u32 number);
	char *(*constant)(struct format_finder *self, u64 address);
	void (*release)(struct format_finder *self);
};

/* Starts zeroed. */
struct tracepoints {
	struct map by_number;		/* struct tracepoint */
	struct map constants;		/* strings by address; an unknown one is empty */
	struct format_finder *finder;	/* owned; NULL for a file */
	struct bytes found;		/* its answers as a CHUNK_FORMATS; it may be emptied */
};

/* Adds the contents of a CHUNK_FORMATS, which a zero byte follows. Returns false if damaged. */
bool tracepoints_load(struct tracepoints *all, const struct bytes *contents);

/* Returns the tracepoint of a TRACEPOINT @event. An unknown one has its number for a name. */
struct tracepoint *tracepoint_of(struct tracepoints *all, const struct kft_event *event);

/* Returns the string at @address, or NULL. */
const char *tracepoints_constant(struct tracepoints *all, u64 address);

void tracepoints_free(struct tracepoints *all);

/* Returns the bytes of @field and their *@size, or NULL if the record does not hold them all. */
const u8 *tracepoint_bytes(const struct tracepoint_field *field, const struct kft_event *event,
			   size_t *size);

/* Reads one item of @field, extended by its sign. */
u64 tracepoint_item(const struct tracepoint_field *field, const u8 *bytes);

/* Sets *@address, if @field is of @kind and in the record. */
bool tracepoint_address(const struct tracepoint_field *field, enum tracepoint_kind kind,
			const struct kft_event *event, u64 *address);

/* Fills in the fields of @tracepoint from its format. This is in tracepoint_format.c. */
void tracepoint_parse(struct tracepoint *tracepoint);

void tracepoint_release(struct tracepoint *tracepoint);

#endif /* TRACE_TRACEPOINTS_H */
