// SPDX-License-Identifier: GPL-2.0
/*
 * The monitor's "print" command. An expression has at most one variable: a captured argument or a
 * global. It is looked up first, and given to the expression parser as a parameter with no
 * location. The parser returns a chain of fetches, whose innermost base is empty and stands for
 * that variable.
 */
#include "base/memory.h"
#include "base/message.h"
#include "calls/frames.h"
#include "control/files.h"
#include "expr/expression.h"
#include "kmod/lib/layout.h"
#include "monitor/kernel.h"
#include "monitor/monitor.h"
#include "trace/bound_event.h"
#include "views/typed.h"

#define OBJECT_MAX	(64 * 1024)

struct variable {
	const char *at;			/* its name in the expression; NULL if there is none */
	char name[EXPRESSION_MAX + 1];
	char owner[EXPRESSION_MAX + 1];	/* what stood before "::" */
	struct unit *types;
	struct value value;		/* its type is NULL until it is found */
	bool captured;			/* @value has the bytes; else they are at @address */
	u64 address;
};

/* Finds the variable: the last name that is not a member's. Blanks its "OWNER::" out of @text. */
static void find_variable_name(char *text, struct variable *var)
{
	struct parser parser = { .at = text };

	while (parser_take(&parser, "") && *parser.at) {
		bool member = parser_take(&parser, ".") || parser_take(&parser, "->");
		size_t size = parser_name(&parser);
		const char *at = parser.at;

		parser.at += size;
		if (size && !member && !strncmp(parser.at, "::", 2)) {
			snprintf(var->owner, sizeof(var->owner), "%.*s", (int)size, at);
			memset(text + (at - text), ' ', size + 2);
		} else if (size && !member) {
			snprintf(var->name, sizeof(var->name), "%.*s", (int)size, at);
			var->at = at;
		} else if (isdigit((u8)*at)) {
			while (isalnum((u8)*parser.at))
				parser.at++;
		} else if (!size && *at) {
			parser.at++;
		}
	}
}

static bool find_argument(struct source *source, const struct kft_event *entry,
			  struct variable *var)
{
	struct bound_event bound;
	unsigned int i;

	bound_event_init(&bound, source, entry);
	for (i = 0; i < bound.binding->nr_slots; i++) {
		const struct bound_slot *slot = &bound.binding->slots[i];

		if (!strcmp(slot->name, var->name)) {
			bound_event_slot(&bound, slot, &var->value);
			var->captured = true;
			return true;
		}
	}
	return false;
}

/*
 * Looks for the variable among the arguments of the trigger's frames. It takes the types of the
 * function that has it, or else of the innermost traced one. If the trigger's event is gone, a
 * message says so, and the caller can still search the globals.
 */
static void search_frames(struct monitor *monitor, struct variable *var, struct kft_event *entry)
{
	const struct kft_event *trigger = freeze_trigger(monitor);
	struct source *source = monitor->freeze.source;
	unsigned int level;

	for (level = 0; trigger && level <= trigger->nr_frames && !var->captured; level++) {
		const struct symbol *function = frames_entry(trigger, level, entry) ?
			symbols_find(source->symbols, entry->func, entry->ns) : NULL;

		if (!function || (*var->owner && !kft_name_matches(var->owner, function->name)))
			continue;
		if (find_argument(source, entry, var) || !var->types)
			var->types = typedb_unit(monitor->typedb, function->image->name,
						 function->image->build_id);
	}
}

static int search_globals(struct monitor *monitor, struct variable *var)
{
	struct kernel_symbol global;
	int count = kernel_find_name(var->name, *var->owner ? var->owner : NULL, &global);
	bool percpu;

	if (count <= 0)
		return count;
	var->address = global.address;
	var->types = typedb_unit(monitor->typedb, global.image, NULL);
	var->value.type = var->types ? types_variable(var->types, var->name, &percpu) : NULL;
	if (!var->value.type)
		return complain("the debug info has no variable '%s' in %s" MORE
				"give --debuginfo PATH, or try: print *(long *)0x%llx", var->name,
				global.image, global.address);
	return 0;
}

static int read_at(const struct variable *var, const char *base, u64 offset, void *to, size_t size);

static bool is_variable_base(const char *base)
{
	return !*base || *base == ')';
}

/* Evaluates @base, which is the variable's address, "\NUMBER" or "+OFFSET(BASE)". */
static int evaluate(const struct variable *var, const char *base, u64 *word)
{
	char *inner;
	u64 offset;

	if (is_variable_base(base)) {
		*word = var->address;
		return var->captured ? complain("a captured argument has no address") : 0;
	}
	if (*base == '\\') {
		*word = strtoull(base + 1, NULL, 0);
		return 0;
	}
	offset = strtoull(base, &inner, 10);
	if (*inner != '(')
		return complain("the monitor reads only kernel memory and named arguments");
	return read_at(var, inner + 1, offset, word, sizeof(*word));
}

static int read_at(const struct variable *var, const char *base, u64 offset, void *to, size_t size)
{
	u64 address = 0;

	if (!is_variable_base(base) || !var->captured)
		return evaluate(var, base, &address) ?: kernel_read(address + offset, to, size);
	if (value_bytes(&var->value, offset, to, size) != VALUE_KNOWN)
		return complain("this part of '%s' was not recorded", var->name);
	return 0;
}

static int read_bit_field(const struct variable *var, const struct operand *operand, u8 *bytes)
{
	u8 raw[2 * sizeof(u64)];
	struct value field = {
		.nr_spans = 1,
		.spans = { { .data = raw, .size = (operand->shift + operand->width + 7) / 8 } },
	};
	u64 number;
	int err;

	if (field.spans[0].size > sizeof(raw))
		return complain("this bit-field is too wide");
	err = read_at(var, operand->base, operand->offset, raw, field.spans[0].size);
	if (err)
		return err;
	if (value_bits(&field, operand->shift, operand->width, type_plain(operand->type)->is_signed,
		       &number) != VALUE_KNOWN)
		return complain("this bit-field is too wide");
	memcpy(bytes, &number, sizeof(number));
	return 0;
}

/* @bytes has room for a word at least. Returns what kernel_read() does. */
static int read_operand(const struct variable *var, const struct operand *operand, u8 *bytes)
{
	u64 word = 0;
	int err;

	if (operand->kind == OPERAND_MEMORY && operand->user)
		return complain("the monitor reads only kernel memory, and this is a program's");
	if (operand->kind == OPERAND_MEMORY)
		return operand->width ? read_bit_field(var, operand, bytes) :
		       read_at(var, operand->base, operand->offset, bytes, operand->type->size);
	err = operand->kind == OPERAND_WORD ? evaluate(var, operand->base, &word) : 0;
	if (err)
		return err;
	word += operand->offset;
	memcpy(bytes, &word, sizeof(word));
	return 0;
}

/* If @value is a pointer to char, prints the string that it points to now. */
static void print_text(struct printer *printer, const struct value *value)
{
	const struct type *type = type_plain(value->type);
	char text[KFT_STRING_MAX];
	size_t size;
	ssize_t got;
	u64 address;
	bool io;

	if (type->kind != TYPE_POINTER || !type_target(type) ||
	    !type_is_plain_char(type_target(type)) || !value_number(value, &address))
		return;
	got = kernel_read_some(address, text, sizeof(text), &io);
	if (!got && io) {
		print_word(printer, " ");
		print_missing(printer, VALUE_IO);
	}
	if (got <= 0)
		return;
	size = strnlen(text, (size_t)got);
	print_word(printer, " ");
	print_string(printer, text, size, size == (size_t)got);
}

static void show(struct writer *out, const struct value *value)
{
	char *type __free(free) = type_declaration(value->type, NULL);
	struct printer printer;

	writer_printf(out, "(%s) ", printable(type));
	printer = printer_start(out, NULL);
	print_value(&printer, value);
	print_text(&printer, value);
	put_char(out, '\n');
}

static int show_operand(struct writer *out, const struct variable *var,
			const struct operand *operand)
{
	u8 *bytes __free(free) = NULL;
	struct value value = { .type = operand->type, .nr_spans = 1 };
	u64 size = operand->type->size;
	int err;

	/* A struct that was passed by value may be known only in part. */
	if (var->captured && operand->kind == OPERAND_MEMORY && is_variable_base(operand->base) &&
	    operand->type == var->value.type && !operand->offset && !operand->width) {
		show(out, &var->value);
		return 0;
	}
	if (!size || size > OBJECT_MAX)
		return complain("this has %s; name an element or a member",
				size ? "more than 64 KiB" : "no size");
	bytes = xcalloc(size + sizeof(u64), 1);
	value.spans[0] = (struct span){ .data = bytes, .size = (u32)size };
	err = read_operand(var, operand, bytes);
	if (err == -ENXIO) {
		value.spans[0] = (struct span){ .size = (u32)size, .io = true };
		err = 0;
	}
	if (!err)
		show(out, &value);
	return err;
}

static int parse(const struct variable *var, const char *text, struct operand *operand)
{
	const struct parameter parameter = { .name = var->name, .type = var->value.type };
	const struct prototype holder = { .parameters = &parameter,
					  .nr_parameters = !!parameter.type };
	const struct scope scope = { .types = var->types, .prototype = &holder };
	struct kft_parse_error error = { 0 };
	struct parser parser = { &scope, text, &error };

	if (!parser_operand(&parser, operand)) {
		parser_take(&parser, "");
		if (!*parser.at)
			return 0;
		kft_reject(&error, parser.at, "expected '->', '.', '[' or the end");
	} else if (!parameter.type && var->at && error.at == var->at) {
		kft_reject(&error, var->at, "no global, captured argument or type is named '%s'",
			   var->name);
	}
	return complain("%s" MORE "%s" MORE "%*s^", error.why, text,
			error.at ? (int)(error.at - text) : 0, "");
}

/* Whether the name is a variable's, and not the last word of a cast: "(struct file *)0x...". */
static bool names_variable(const struct variable *var)
{
	struct parser parser = { .at = var->at };

	if (!var->at)
		return false;
	parser.at += strlen(var->name);
	if (parser_take(&parser, "*"))
		return false;
	return !parser_take(&parser, ")") || !parser_take(&parser, "") || !isdigit((u8)*parser.at);
}

int monitor_print(struct monitor *monitor, char *text)
{
	int frozen = control_peek("frozen");
	struct variable var = { 0 };
	struct kft_event entry;
	struct operand operand;
	bool is_variable;

	if (strlen(text) > EXPRESSION_MAX)
		return complain("an expression has at most %d characters", EXPRESSION_MAX);
	find_variable_name(printable(text), &var);
	is_variable = names_variable(&var);
	if (frozen < 0)
		return -1;
	if (frozen)
		search_frames(monitor, &var, &entry);
	if (!is_variable) {
		var.captured = false;
		var.value.type = NULL;
	} else if (var.captured && !var.value.type) {
		return complain("the debug info does not say what '%s' was", var.name);
	} else if (!var.captured && search_globals(monitor, &var)) {
		return -1;
	}
	if (!var.types && !is_variable)
		var.types = typedb_unit(monitor->typedb, KFT_KERNEL_NAME, NULL);
	return parse(&var, text, &operand) ?: show_operand(monitor->out, &var, &operand);
}
