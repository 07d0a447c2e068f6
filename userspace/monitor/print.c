// SPDX-License-Identifier: GPL-2.0
/*
 * The monitor's "print" command. The expression is compiled as for the module, and its fetches are
 * then run here. Captured argument number N, which has no address, gets the base "$stackN".
 */
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "calls/frames.h"
#include "control/files.h"
#include "control/value_names.h"
#include "expr/basic_types.h"
#include "expr/expression.h"
#include "monitor/fetch.h"
#include "monitor/kernel.h"
#include "monitor/monitor.h"
#include "symbols/kallsyms.h"
#include "trace/bound_event.h"
#include "views/typed.h"

#define OBJECT_MAX	(64 * 1024)

struct printing {
	struct scope scope;		/* first, so that its callback can cast to this struct */
	struct monitor *monitor;
	size_t nr_frames;		/* of the trigger; 0 unless the ring is frozen */
	struct captured captured[CAPTURED_MAX];
	unsigned int nr_captured;
};

/* The function of the trigger's frame at @level, if its entry was recorded. */
static const struct symbol *frame_at(const struct printing *printing, unsigned int level,
				     struct kft_event *entry)
{
	if (!freeze_entry(&printing->monitor->freeze, level, entry))
		return NULL;
	return symbols_find(printing->monitor->freeze.source->symbols, entry->func, entry->ns);
}

static struct unit *types_of(const struct printing *printing, const struct symbol *function)
{
	return typedb_unit(printing->scope.typedb, function->image->name,
			   function->image->build_id);
}

static bool find_argument(struct source *source, const char *name, struct captured *captured)
{
	struct bound_event bound;

	bound_event_init(&bound, source, &captured->entry);
	for (unsigned int i = 0; i < bound.binding->nr_slots; i++) {
		const struct bound_slot *slot = &bound.binding->slots[i];

		if (!strcmp(slot->name, name)) {
			bound_event_slot(&bound, slot, &captured->value);
			captured->name = slot->name;
			return true;
		}
	}
	return false;
}

/* Looks for @name among the arguments of the trigger's frames, from the innermost. */
static int find_captured(const struct scope *scope, const struct name *name,
			 struct operand *operand, struct kft_parse_error *error)
{
	struct printing *printing = (struct printing *)scope;
	struct captured *captured = &printing->captured[printing->nr_captured];

	for (unsigned int i = 0; i < printing->nr_frames; i++) {
		const struct symbol *function;

		if (printing->nr_captured == CAPTURED_MAX)
			return kft_reject(error, NULL, "more than %d names", CAPTURED_MAX);
		function = frame_at(printing, i, &captured->entry);
		if (!function || (*name->owner && !kft_name_matches(name->owner, function->name)) ||
		    !find_argument(printing->monitor->freeze.source, name->text, captured))
			continue;
		if (!captured->value.type)
			return kft_reject(error, NULL, "the debug info does not say what '%.60s' was",
					  name->text);
		*operand = (struct operand){
			captured->value.type, types_of(printing, function), .kind = OPERAND_MEMORY
		};
		sprintf(operand->base, "$stack%u", printing->nr_captured++);
		return 1;
	}
	return 0;
}

static int read_bit_field(const struct captured *captured, const struct operand *operand, u8 *bytes)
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
	err = fetch_bytes(captured, operand->base, operand->offset, raw, field.spans[0].size);
	if (err)
		return err;
	if (value_bits(&field, operand->shift, operand->width, type_plain(operand->type)->is_signed,
		       &number) != VALUE_KNOWN)
		return complain("this bit-field is too wide");
	memcpy(bytes, &number, sizeof(number));
	return 0;
}

/* @bytes has room for a word at least. Returns what kernel_read() does. */
static int read_operand(const struct captured *captured, const struct operand *operand, u8 *bytes)
{
	u64 word = 0;
	int err;

	if (operand->kind == OPERAND_PATHNAME)
		return complain("a path is read only at a call; use --arg");
	if (operand->kind == OPERAND_MEMORY && operand->user)
		return complain("the monitor reads only kernel memory, and this is a program's");
	if (operand->kind == OPERAND_MEMORY)
		return operand->width ? read_bit_field(captured, operand, bytes) :
		       fetch_bytes(captured, operand->base, operand->offset, bytes,
				   operand->type->size);
	err = operand->kind == OPERAND_WORD ? fetch_word(captured, operand->base, &word) : 0;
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

/* An @address is what the user has worked out, as in "&name", and stays a number. */
static void show(struct writer *out, const struct value *value, bool address)
{
	char *type __free(free) = type_declaration(value->type, NULL);
	struct value_names names __cleanup(value_names_free) = { .live = live_names_open() };
	struct printer printer;
	struct utsname system;

	writer_printf(out, "(%s) ", printable(type));
	value_names_prepare(&names);
	printer = printer_start(out, NULL);
	printer.names = address ? NULL : &names;
	printer.ns = clock_ns(CLOCK_MONOTONIC);
	printer.release = uname(&system) ? NULL : system.release;
	print_value(&printer, value);
	print_text(&printer, value);
	put_char(out, '\n');
}

static int show_operand(struct writer *out, const struct captured *captured,
			const struct operand *operand)
{
	u8 *bytes __free(free) = NULL;
	struct value value = { .type = operand->type, .nr_spans = 1 };
	u64 size = operand->type->size;
	int err;

	/* A struct that was passed by value may be known only in part. */
	if (operand->kind == OPERAND_MEMORY && !strcmp(operand->base, "$stack0") &&
	    operand->type == captured->value.type && !operand->offset && !operand->width) {
		show(out, &captured->value, false);
		return 0;
	}
	if ((!size && operand->kind != OPERAND_PATHNAME) || size > OBJECT_MAX)
		return complain("this has %s; name an element or a member",
				size ? "more than 64 KiB" : "no size");
	bytes = xcalloc(size + sizeof(u64), 1);
	value.spans[0] = (struct span){ .data = bytes, .size = (u32)size };
	err = read_operand(captured, operand, bytes);
	if (err == -ENXIO) {
		value.spans[0] = (struct span){ .size = (u32)size, .io = true };
		err = 0;
	}
	if (!err)
		show(out, &value, operand->kind == OPERAND_WORD);
	return err;
}

/* Makes the type of "*pointer@count" an array of as many elements as the count says now. */
static int apply_count(const struct captured *captured, struct operand *operand)
{
	u64 count;
	int err = fetch_word(captured, operand->count, &count);

	if (err)
		return err == -ENXIO ? complain("the count is in a device's memory") : -1;
	if (!count || count > OBJECT_MAX)
		return complain("the count is %lld; expected 1 to %d", (s64)count, OBJECT_MAX);
	operand->type = type_array_of(operand->type->target, count);
	return 0;
}

static int print(struct printing *printing, const char *text)
{
	struct kft_parse_error error = { 0 };
	struct unit *types = NULL;
	struct operand operand;
	struct kft_event entry;

	for (unsigned int i = 0; i < printing->nr_frames && !types; i++) {
		const struct symbol *function = frame_at(printing, i, &entry);

		types = function ? types_of(printing, function) : NULL;
	}
	printing->scope.types = types ?: typedb_unit(printing->scope.typedb, KFT_KERNEL_NAME, NULL);
	if (expression_parse(&printing->scope, text, &operand, &error))
		return complain("%s" MORE "%s" MORE "%*s^", error.why, text,
				error.at ? (int)(error.at - text) : 0, "");
	if (*operand.count && apply_count(printing->captured, &operand))
		return -1;
	return show_operand(printing->monitor->out, printing->captured, &operand);
}

int monitor_print(struct monitor *monitor, char *text)
{
	struct printing printing = { .monitor = monitor };
	int frozen = control_peek("frozen"), err;

	if (frozen < 0)
		return -1;
	printing.scope = (struct scope){
		.typedb = monitor->typedb, .image = KFT_KERNEL_NAME, .find_captured = find_captured,
	};
	/* If the trigger's event is gone, a message says so, and globals can still be printed. */
	if (frozen && freeze_trigger(monitor))
		printing.nr_frames = freeze_frames(&monitor->freeze);
	err = print(&printing, printable(text));
	kallsyms_forget();
	return err;
}
