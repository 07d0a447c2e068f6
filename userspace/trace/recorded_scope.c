// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "expr/basic_types.h"
#include "trace/recorded_scope.h"
#include "trace/recorded_value.h"

static void add(struct recorded_scope *scope, const char *text, struct input input)
{
	struct known *known = &scope->known;

	if (known->count == KNOWN_MAX)
		return;
	scope->inputs[known->count] = input;
	known->values[known->count++] = (struct known_value){
		text, input.type,
		input.string != NO_FIELD && type_plain(input.type)->kind == TYPE_POINTER
	};
}

static struct input input_of(enum input_kind kind, const struct type *type, bool at_exit)
{
	return (struct input){ kind, at_exit, .string = NO_FIELD, .retry = NO_FIELD, .type = type };
}

static const struct type *text_type(void)
{
	return type_array_of(&char_type, 0);
}

/* The number of the field with the string @name among the extra values of @binding. */
static u8 find_string(const struct binding *binding, const char *name)
{
	for (unsigned int i = 0; binding && name && i < binding->nr_extras; i++) {
		const struct extra *extra = &binding->extras[i];

		if (extra->field.type.form == KFT_FORM_STRING && !strcmp(extra->field.name, name))
			return extra->index;
	}
	return NO_FIELD;
}

/* Without @bound the input is only for compiling, and any field can stand for its text. */
static struct input slot_input(const struct slot *slot, const struct bound_slot *bound,
			       const struct binding *binding, bool at_exit)
{
	struct input input = input_of(INPUT_SLOT, slot->type, at_exit);

	input.slot = bound;
	if (!type_is_scalar(slot->type) || type_plain(slot->type)->kind != TYPE_POINTER)
		return input;
	input.string = bound ? bound->string : slot->string ? 0 : NO_FIELD;
	/* An --arg that names a "char *" has recorded its text beside the pointer. */
	if (input.string == NO_FIELD)
		input.string = find_string(binding, slot->name);
	return input;
}

static const char *numbered(struct recorded_scope *scope, const char *prefix, unsigned int index)
{
	return pool_add(&scope->pool, xasprintf("%s%u", prefix, index + 1));
}

static void add_parameters(struct recorded_scope *scope, const struct binding *entry,
			   const struct binding *exit)
{
	const struct signature *signature = scope->signature;

	for (unsigned int i = 0; signature && i < MIN(signature->nr_parameters, FIELDS_MAX); i++) {
		const struct slot *slot = &signature->parameters[i];
		struct input input;

		if (!slot->type || !slot->nr_pieces)
			continue;
		input = slot_input(slot, entry->slots ? &entry->slots[i] : NULL, entry, false);
		input.retry = find_string(exit, slot->string ?: slot->name);
		add(scope, slot->name ?: numbered(scope, "param", i), input);
		add(scope, numbered(scope, "$arg", i), input);
	}
}

/* As in --link, "$argN" is a register only if the parameters are unknown. */
static void add_registers(struct recorded_scope *scope)
{
	const struct signature *signature = scope->signature;
	struct input input = input_of(INPUT_REGISTER, &void_pointer_type, false);

	for (; input.number < KFT_ARGS_MAX; input.number++) {
		if (!signature || signature->variadic || input.number < signature->nr_registers)
			add(scope, numbered(scope, "arg", input.number), input);
		if (!signature)
			add(scope, numbered(scope, "$arg", input.number), input);
	}
}

static void add_result(struct recorded_scope *scope, const struct binding *exit)
{
	const struct slot *slot = scope->signature ? &scope->signature->result : NULL;

	if (!exit && !scope->source->info.graph)
		return;
	if (!slot || !slot->type || (exit && !exit->nr_slots))
		add(scope, "$retval", input_of(INPUT_RETVAL, &void_pointer_type, true));
	else if (type_plain(slot->type)->kind != TYPE_VOID)
		add(scope, "$retval", slot_input(slot, exit ? exit->slots : NULL, exit, true));
}

/* The type of a value that has no C type, as in a hand-written rule. */
static const struct type *field_type(const struct kft_type *type)
{
	const struct type *element = type->form == KFT_FORM_CHAR ? &char_type :
				     integer_type(type->size, type->form == KFT_FORM_SIGNED);

	return type->count ? type_array_of(element, type->count) : element;
}

static void add_extras(struct recorded_scope *scope, const struct binding *binding,
		       const struct binding *exit)
{
	for (unsigned int i = 0; binding && i < binding->nr_extras; i++) {
		const struct extra *extra = &binding->extras[i];
		const struct kft_type *type = &extra->field.type;
		struct input input = input_of(INPUT_EXTRA, text_type(), binding->is_exit);

		input.extra = extra;
		if (type->form == KFT_FORM_STRING || (type->form == KFT_FORM_CHAR && type->count)) {
			input.string = extra->index;
			input.retry = find_string(exit, extra->field.name);
		} else {
			input.type = extra->type ?: field_type(type);
		}
		add(scope, extra->field.name, input);
	}
}

static const struct {
	const char *name, *in_c;
	enum input_kind kind;
} contexts[] = {
	{ "$caller", NULL, INPUT_CALLER }, { "$task", NULL, INPUT_TASK },
	{ "$comm", "current->comm", INPUT_COMM }, { "$pid", "current->tgid", INPUT_PID },
	{ "$tid", "current->pid", INPUT_TID }, { "$cpu", NULL, INPUT_CPU },
};

bool recorded_name_is_context(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (!strcmp(contexts[i].name + 1, text + (*text == '$')))
			return true;
	}
	return false;
}

/* These come last, so that a parameter hides the one that has its name. */
static void add_context(struct recorded_scope *scope)
{
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		enum input_kind kind = contexts[i].kind;
		struct input input = input_of(kind, kind < INPUT_PID ? text_type() : &int_type,
					      false);

		add(scope, contexts[i].name, input);
		add(scope, contexts[i].name + 1, input);
		if (contexts[i].in_c)
			add(scope, contexts[i].in_c, input);
	}
}

static bool find_errno(const char *name, u64 *number)
{
	for (*number = 1; *name == 'E' && *number <= ERRNO_MAX; ++*number) {
		if (!strcmp(errno_name((int)*number) ?: "", name))
			return true;
	}
	return false;
}

static bool find_ioctl(const struct ioctls *ioctls, const char *name, u64 *number)
{
	for (size_t i = 0; i < ioctls->by_number.size; i++) {
		const struct ioctl_name *command = ioctls->by_number.slots[i].value;

		while (command && strcmp(command->name, name))
			command = command->next;
		if (command) {
			*number = command->number;
			return true;
		}
	}
	return false;
}

/* A name that several functions have is not found. */
static bool find_function(const struct symbols *symbols, const char *name, u64 *address)
{
	*address = 0;
	for (size_t i = 0; symbols && i < symbols->nr_images; i++) {
		const struct image *image = symbols->images[i];

		for (size_t j = 0; j < image->nr_symbols; j++) {
			const struct symbol *symbol = &image->symbols[j];

			if (symbol->cold || symbol->is_data || strcmp(symbol->name, name))
				continue;
			if (*address && *address != symbol->address)
				return false;
			*address = symbol->address;
		}
	}
	return *address;
}

static bool find_constant(struct known *known, const char *name, bool or_function,
			  struct operand *operand)
{
	const struct source *source = ((struct recorded_scope *)known)->source;
	const struct value_names *names = &source->value_names;
	u64 *number = &operand->offset;

	if (find_errno(name, number))
		return true;
	operand->type = integer_type(sizeof(u32), false);
	if (find_ioctl(&names->ioctls, name, number))
		return true;
	operand->type = &void_pointer_type;
	return or_function && (find_function(names->pointees.symbols, name, number) ||
			       find_function(source->symbols, name, number));
}

void recorded_scope_bind(struct recorded_scope *scope, const struct binding *entry,
			 const struct binding *exit, const char *text)
{
	scope->known.find_constant = find_constant;
	add_parameters(scope, entry, exit);
	add_result(scope, exit);
	/* A value that both --arg and --out have fetched is the entry's, except beside $retval. */
	if (strstr(text, "$retval"))
		add_extras(scope, exit, NULL);
	add_extras(scope, entry, exit);
	if (!strstr(text, "$retval") && !scope->entry_suffices)
		add_extras(scope, exit, NULL);
	add_registers(scope);
	add_context(scope);
}

/* Whether each word of @name is in @text. */
static bool may_mention(const char *text, const char *name)
{
	while (*name) {
		size_t size = 0;

		while (isalnum((u8)name[size]) || name[size] == '_')
			size++;
		if (!memmem(text, strlen(text), name, size))
			return false;
		name += size ?: 1;
	}
	return true;
}

bool recorded_exit_may_hide(const struct binding *entry, const char *text)
{
	for (unsigned int i = 0; strstr(text, "$retval") && i < entry->nr_extras; i++) {
		if (may_mention(text, entry->extras[i].field.name))
			return true;
	}
	return false;
}

static void guess_extra(struct recorded_scope *scope, struct binding *guessed,
			const struct field *field)
{
	struct signatures *signatures = scope->source->signatures;
	struct extra extra = { .field = *field };

	for (unsigned int i = 0; i < guessed->nr_extras; i++) {
		const struct field *other = &guessed->extras[i].field;

		if (!strcmp(other->name, field->name) && other->type.form == field->type.form)
			return;
	}
	if (signatures)
		extra.type = signatures->expression(signatures, scope->function, field->name);
	/* These are structs of other functions, whose bare words would only confuse an error. */
	if (!strcmp(field->name, "$retval") ||
	    (scope->signature && !extra.type && *field->name == '*' && field->type.count &&
	     !strchr(field->name, '@') && field->type.form == KFT_FORM_HEX))
		return;
	array_add(guessed->extras, guessed->nr_extras, extra);
}

void recorded_scope_guess(struct recorded_scope *scope, const char *text)
{
	const char *line = (const char *)scope->source->layouts.data;
	struct binding guessed = { 0 };
	struct field fields[FIELDS_MAX];

	for (; line && *line; line = strchrnul(line, '\n'), line += !!*line) {
		const char *at = line;
		unsigned int count;
		u64 number;

		if (!kft_number_parse(&at, &number) || number != (u32)number)
			continue;
		count = layouts_fields(line, (u32)number, fields);
		for (unsigned int i = 0; i < count && guessed.nr_extras < 2 * FIELDS_MAX; i++) {
			if (may_mention(text, fields[i].name))
				guess_extra(scope, &guessed, &fields[i]);
		}
	}
	pool_add(&scope->pool, guessed.extras);
	recorded_scope_bind(scope, &guessed, NULL, text);
}
