/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parser of a fetch spec, which is the part of a rule in braces. A spec says which values
 * to record at a function's entry and return, and under what condition.
 * Documentation/debugfs.md has the syntax, and probe/fetch.c runs the result.
 */
#ifndef KFT_LIB_FETCH_SPEC_H
#define KFT_LIB_FETCH_SPEC_H

#include "layout.h"
#include "parse_error.h"
#include "registers.h"

#define KFT_FETCH_DEPTH		8
#define KFT_VALUES_MAX		48
#define KFT_TESTS_MAX		32
#define KFT_CONDITION_DEPTH	16
#define KFT_SAVED_MAX		6
#define KFT_STACK_WORDS_MAX	256
#define KFT_OPERANDS_MAX	96
#define KFT_OPERAND_DEPTH	8
#define KFT_PATHNAME_MAX	256

/* The source of the word that a fetch starts with. */
enum kft_from {
	KFT_FROM_NUMBER,	/* the constant @number */
	KFT_FROM_ARG,		/* argument register @number */
	KFT_FROM_STACK_WORD,	/* word @number of the stack */
	KFT_FROM_STACK,		/* the stack pointer */
	KFT_FROM_RESULT,	/* the address at which a large struct is returned */
	KFT_FROM_COMM,		/* the task's name; from here on, none needs saving at entry */
	KFT_FROM_RETURN,	/* return register @number */
	KFT_FROM_SAVED,		/* word @number of those saved at entry */
	KFT_FROM_CURRENT,	/* the address of the task */
	KFT_FROM_VARIABLE,	/* the address that is in *@variable now */
	KFT_FROM_ADD,		/* from here on, a function of @operands */
	KFT_FROM_SUB,
	KFT_FROM_MUL,
	KFT_FROM_DIV,
	KFT_FROM_SWAB,
	KFT_FROM_PERCPU,
	KFT_FROM_DENTRY,	/* this and the next give a string, not a word */
	KFT_FROM_PATH,
};

struct kft_word {
	u8 from;		/* enum kft_from */
	union {
		u64 number;
		const unsigned long *variable;
		const struct kft_fetch *operands;
	};
};

/* A fetch takes @start, and then @depth times adds an offset and reads the memory there. */
struct kft_fetch {
	struct kft_word start;
	s32 offsets[KFT_FETCH_DEPTH];	/* innermost first */
	u8 depth;
	u8 user;			/* a bit for each offset that reads user memory */
	struct kft_type type;
	const struct kft_fetch *limit;	/* the most elements or characters to read, or NULL */
};

static inline bool kft_is_pathname(const struct kft_fetch *fetch)
{
	return fetch->start.from >= KFT_FROM_DENTRY;
}

/* The most bytes that @fetch can record. */
static inline size_t kft_fetch_size(const struct kft_fetch *fetch)
{
	if (fetch->type.form == KFT_FORM_STRING)
		return kft_is_pathname(fetch) ? KFT_PATHNAME_MAX : KFT_STRING_MAX;
	return (size_t)fetch->type.size * (fetch->type.count ?: 1);
}

/* A part of kft_fetch_spec.text, by its offset and size. */
struct kft_span {
	u16 at, size;
};

/* One value to record, written as [NAME=]FETCH[:TYPE]. */
struct kft_fetch_arg {
	struct kft_fetch fetch;
	struct kft_span name;		/* empty if it has none */
	struct kft_span type;		/* empty if the type is the default */
};

enum kft_operator {
	KFT_EQ, KFT_NE, KFT_LE, KFT_GE, KFT_LT, KFT_GT, KFT_BITS, KFT_GLOB
};

/* In kft_test.next, these end the condition as true and as false. */
#define KFT_COND_TRUE	0xfe
#define KFT_COND_FALSE	0xff

/* One comparison of a condition. */
struct kft_test {
	struct kft_fetch left, right;
	struct kft_span text;		/* in place of @right, for a string */
	u8 operator;
	bool is_signed;
	u8 next[2];			/* by result: a later test, or KFT_COND_* */
};

struct kft_fetch_spec {
	const char *text;
	struct kft_fetch_arg *values;	/* those of the entry, then those of the return */
	struct kft_test *tests;		/* the condition, which starts at the first */
	struct kft_fetch *operands;	/* what those point to; it must not move */
	struct kft_word saved[KFT_SAVED_MAX];	/* the words of the entry that the return uses */
	u8 nr_entry, nr_return, nr_tests, nr_saved, nr_operands;
	u8 nr_retries;			/* the last of the return's values follow "retry" */
	u16 nth;			/* which function of its name, from 1; 0 for all */
	u8 nr_args;			/* how many argument registers to record */
	bool exact;			/* the rule does not apply to clones */
	struct kft_span build;		/* a build id in hexadecimal; empty for any */
	/* Points @word to the MODULE:NAME of a $symbol(). If NULL, only the syntax is checked. */
	int (*bind_variable)(struct kft_word *word, const char *name, size_t size,
			     struct kft_parse_error *error);
};

/* Room for the parts of the largest spec. */
struct kft_spec_room {
	struct kft_fetch_arg values[KFT_VALUES_MAX];
	struct kft_test tests[KFT_TESTS_MAX];
	struct kft_fetch operands[KFT_OPERANDS_MAX];
};

static inline struct kft_fetch_spec kft_fetch_spec_in(struct kft_spec_room *room, const char *text)
{
	return (struct kft_fetch_spec){
		.text = text, .values = room->values, .tests = room->tests,
		.operands = room->operands,
	};
}

/*
 * Parses @spec->text, which is terminated and shorter than 64 KiB. The three arrays of @spec must
 * be as large as in struct kft_spec_room, and the other fields but @bind_variable must be zero.
 */
int kft_fetch_spec_parse(struct kft_fetch_spec *spec, const struct kft_registers *registers,
			 struct kft_parse_error *error);

/* The parser's state and parts. The parser of triggers uses them too. */
struct kft_parser {
	struct kft_fetch_spec *spec;
	const struct kft_registers *registers;
	struct kft_parse_error *error;
	const char *at;			/* the next character */
	bool at_return;			/* what is being parsed will be read at the return */
	u8 nesting;			/* how many fetches this one is an operand of */
};

/* The text from @start up to where the parser is. */
static inline struct kft_span kft_parser_span(const struct kft_parser *parser, const char *start)
{
	return (struct kft_span){ (u16)(start - parser->spec->text), (u16)(parser->at - start) };
}

void kft_parser_skip_blanks(struct kft_parser *parser);

/* Skips blanks. Then, if @word comes next, moves past it and returns true. */
bool kft_parser_take(struct kft_parser *parser, const char *word);

/* These return 0 or -EINVAL. kft_parse_quoted() starts after the opening quote. */
int kft_parse_quoted(struct kft_parser *parser, size_t max_size, struct kft_span *span);
int kft_parse_build(struct kft_parser *parser);
int kft_parse_nth(struct kft_parser *parser);
int kft_parse_fetch(struct kft_parser *parser, struct kft_fetch *fetch, struct kft_span *type);
int kft_parse_condition(struct kft_parser *parser);

/* Parses a fetch, or a plain number. */
int kft_parse_operand(struct kft_parser *parser, struct kft_fetch *fetch);

size_t kft_identifier_size(const char *at);

/* The value called @name among those of @spec from index @first on, or NULL. */
const struct kft_fetch_arg *kft_find_value(const struct kft_fetch_spec *spec, unsigned int first,
					   const char *name, size_t size);

#endif /* KFT_LIB_FETCH_SPEC_H */
