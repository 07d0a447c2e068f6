/* SPDX-License-Identifier: GPL-2.0 */
/* What a rule's braces say, parsed. Builds in user space too; debugfs.md has the syntax. */
#ifndef KFT_FETCH_SPEC_H
#define KFT_FETCH_SPEC_H

#include "layout.h"
#include "parse_error.h"
#include "registers.h"

#define KFT_FETCH_DEPTH		8
#define KFT_VALUES_MAX		48
#define KFT_TESTS_MAX		32
#define KFT_CONDITION_DEPTH	16
#define KFT_SAVED_MAX		6
#define KFT_STACK_WORDS_MAX	256

/* Where a fetch starts. */
enum kft_from {
	KFT_FROM_NUMBER,
	KFT_FROM_ARG,		/* argument register @number */
	KFT_FROM_STACK_WORD,
	KFT_FROM_STACK,
	KFT_FROM_RESULT,
	KFT_FROM_COMM,
	KFT_FROM_RETURN,	/* return register @number */
	KFT_FROM_SAVED,		/* word @number of those saved at entry */
};

struct kft_word {
	u8 from;
	u64 number;
};

struct kft_fetch {
	struct kft_word start;
	s32 offsets[KFT_FETCH_DEPTH];	/* innermost first */
	u8 depth;
	u8 user;			/* a bit for each offset */
	struct kft_type type;
};

/* A part of the text that was parsed. */
struct kft_span {
	u16 at, size;
};

struct kft_named {
	struct kft_fetch fetch;
	struct kft_span name;		/* empty if it has none */
	struct kft_span type;		/* likewise */
};

enum kft_operator {
	KFT_EQ, KFT_NE, KFT_LE, KFT_GE, KFT_LT, KFT_GT, KFT_BITS, KFT_GLOB
};

#define KFT_ACCEPT	0xfe
#define KFT_REJECT	0xff

struct kft_test {
	struct kft_fetch left, right;
	struct kft_span text;		/* in place of @right, for a string */
	u8 operator;
	bool is_signed;
	u8 next[2];			/* if false, if true: a later test, or the verdict */
};

struct kft_fetch_spec {
	const char *text;
	struct kft_named *values;	/* those of the entry, then those of the return */
	struct kft_test *tests;
	struct kft_word saved[KFT_SAVED_MAX];
	u8 nr_entry, nr_return, nr_tests, nr_saved;
	u8 nr_args;
	bool exact;
	struct kft_span build;		/* a build id in hexadecimal; empty for any */
};

/*
 * Parses the terminated @spec->text, of less than 64 KiB. @values and @tests
 * must have room for the most there can be, and all else be zero.
 */
int kft_fetch_spec_parse(struct kft_fetch_spec *spec, const struct kft_registers *registers,
			 struct kft_parse_error *error);

/* Between settings.c and condition.c. */
struct kft_parser {
	struct kft_fetch_spec *spec;
	const struct kft_registers *registers;
	struct kft_parse_error *error;
	const char *at;
	bool at_return;
};

/* Skips blanks, and @word if it comes next. */
bool kft_parser_take(struct kft_parser *parser, const char *word);
int kft_parse_quoted(struct kft_parser *parser, size_t most, struct kft_span *span);
int kft_parse_build(struct kft_parser *parser);
int kft_parse_fetch(struct kft_parser *parser, struct kft_fetch *fetch, struct kft_span *type);
int kft_parse_condition(struct kft_parser *parser);
size_t kft_identifier_size(const char *at);
const struct kft_named *kft_value_named(const struct kft_fetch_spec *spec, unsigned int first,
					const char *name, size_t size);

#endif /* KFT_FETCH_SPEC_H */
