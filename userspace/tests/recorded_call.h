/* SPDX-License-Identifier: GPL-2.0 */
/* A source that knows the function of tests/prototype.h, and one call of it with fetched values. */
#ifndef TESTS_RECORDED_CALL_H
#define TESTS_RECORDED_CALL_H

#include "expr/expression.h"
#include "tests/prototype.h"
#include "trace/recorded_value.h"

#define F_ADDRESS		0xffffffff81000000ULL
#define UNTYPED_ADDRESS		(F_ADDRESS + 0x10)
#define FETCHED(size, status)	((status) << 16 | (size))

static const char call_layouts[] =
	"1 big:x64[3] path:string \"node->mode\":u32 \"node->next->flag\":u32 \"node->name\":string \"*(u16 *)node->words@cmd\":u16[128] \"*&node->span\":x64 \"node->first - cmd\":u32 \"*(__be16 *)arg\":u16\n"
	"2 \"$retval->mode\":u32 \"node->last\":s32\n";

static const u32 entry_values[] = {
	FETCHED(24, KFT_VALUE_OK), 11, 0, 0x10, 0, 12, -13U,
	FETCHED(4, KFT_VALUE_OK), 0x30687465,			/* "eth0" */
	FETCHED(4, KFT_VALUE_OK), 5,
	FETCHED(0, KFT_VALUE_FAULT),
	FETCHED(3, KFT_VALUE_OK), 0x1b2261,			/* 'a', '"' and an escape */
	FETCHED(4, KFT_VALUE_OK), 0x00080007,
	FETCHED(8, KFT_VALUE_OK), 21, 22,
	FETCHED(4, KFT_VALUE_OK), 40,
	FETCHED(2, KFT_VALUE_OK), 0x5000,
};

static const u32 exit_values[] = { FETCHED(4, KFT_VALUE_OK), 0, FETCHED(4, KFT_VALUE_OK), -4U };

/* The upper half of cmd's register is left over from earlier code. */
static const u64 call_registers[] = { 0x1000, 0xdead00000002, 0xfffffff700000003, 0x2000, 0 };

static const struct kft_event call_entry = {
	.type = KFT_REC_CALL, .ns = 10, .cpu = 3, .tid = 8, .pid = 7, .comm = "cat",
	.func = F_ADDRESS, .caller = F_ADDRESS + 0x24, .args = (const u8 *)call_registers,
	.nr_args = ARRAY_SIZE(call_registers), .layout = 1, .values = (const u8 *)entry_values,
	.values_size = sizeof(entry_values),
};

static const struct kft_event call_exit = {
	.type = KFT_REC_EXIT, .ns = 20, .func = F_ADDRESS, .retval = -22ULL, .layout = 2,
	.values = (const u8 *)exit_values, .values_size = sizeof(exit_values),
};

struct call_signatures {
	struct signatures signatures;	/* first, so that a callback can cast to this struct */
	struct signature *of_f;
};

static const struct signature *call_function(struct signatures *self, const struct symbol *symbol)
{
	return symbol->address == F_ADDRESS ? ((struct call_signatures *)self)->of_f : NULL;
}

static const struct type *call_expression(struct signatures *self, const struct symbol *symbol,
					  const char *text)
{
	return symbol->address == F_ADDRESS ? expression_type(NULL, &prototype, text) : NULL;
}

static void call_signatures_free(struct signatures *self)
{
	signature_free(((struct call_signatures *)self)->of_f);
	free(self);
}

static void call_source_free(struct source *source)
{
	free(source);
}

static struct source *call_source(void)
{
	struct call_signatures *types = xcalloc(1, sizeof(*types));
	struct source *source = xcalloc(1, sizeof(*source));

	types->signatures = (struct signatures){
		call_function, call_expression, call_signatures_free
	};
	types->of_f = signature_new(&prototype, ARCH_X86_64);
	source->release = call_source_free;
	source->signatures = &types->signatures;
	source->symbols = symbols_new();
	symbols_add(source->symbols, xstrdup("image 0 vmlinux 0 0 0 -\n"
					     "ffffffff81000000 10 t f.isra.0\n"
					     "ffffffff81000010 10 t untyped\n"
					     "ffffffff81000020 10 t outer\n"));
	bytes_printf(&source->layouts, "%s", call_layouts);
	source->info.graph = true;
	return source;
}

static struct recorded_expr *call_expr(const char *function, const char *text, bool is_condition)
{
	struct kft_pattern pattern = { 0 };

	snprintf(pattern.name, sizeof(pattern.name), "%s", function);
	return is_condition ? recorded_condition_new("--if", &pattern, function, text) :
			      recorded_expr_new("--by", &pattern, function, text);
}

#endif /* TESTS_RECORDED_CALL_H */
