// SPDX-License-Identifier: GPL-2.0
/* Collects the values and the condition of one function, within the module's limits. */
#include "base/array.h"
#include "base/bytes.h"
#include "expr/expression.h"
#include "expr/rule.h"
#include "kmod/lib/fetch_spec.h"

static const struct kft_registers registers[] = {
	[ARCH_X86_64] = KFT_X86_64_REGISTERS,
	[ARCH_ARM64] = KFT_ARM64_REGISTERS,
};

static u64 cost(const struct fetch *fetch)
{
	return 4 + (fetch->size + 3) / 4 * 4;
}

/* Runs the module's own parser on the rule, to find a broken limit before anything is written. */
static int check_with_module(const struct rule *rule, const char *at, struct kft_parse_error *error)
{
	char *text __free(free) = rule_text(rule);
	const struct signature *signature = rule->scope.signature;
	struct kft_spec_room room;
	struct kft_fetch_spec spec = kft_fetch_spec_in(&room, text);
	struct kft_parse_error found = { 0 };
	int err = kft_fetch_spec_parse(&spec, &registers[signature ? signature->architecture : 0],
				       &found);

	return err ? kft_reject(error, at, "the module cannot take this: %s", found.why) : 0;
}

/* Adds a value, unless one of that name is there already, as when --arg names a parameter. */
static int add_value(struct rule *rule, const char *name, const struct fetch *fetch,
		     enum read_time when, struct kft_parse_error *error)
{
	bool at_return = when != READ_AT_ENTRY;
	const char *bad_char = strpbrk(name, "\t\"");
	struct rule_value *value;
	size_t i;

	for (i = 0; i < rule->nr_values; i++) {
		if ((rule->values[i].when != READ_AT_ENTRY) == at_return &&
		    !strcmp(rule->values[i].name, name))
			return 0;
	}
	if (bad_char || strlen(name) > EXPRESSION_MAX)
		return kft_reject(error, bad_char ?: name,
				  "an expression names its value, so it has up to %d characters, and no tab or '\"'",
				  EXPRESSION_MAX);
	if (rule->nr_values == KFT_VALUES_MAX)
		return kft_reject(error, name, "a function can have at most %d values",
				  KFT_VALUES_MAX);
	if (rule->bytes[at_return] + cost(fetch) > KFT_VALUES_ROOM)
		return kft_reject(error, name,
				  "this takes %llu bytes, and the record has room for %llu; name the members or elements that you need",
				  fetch->size, rule->bytes[at_return] < KFT_VALUES_ROOM ?
				  KFT_VALUES_ROOM - 4 - rule->bytes[at_return] : 0);

	rule->bytes[at_return] += cost(fetch);
	array_add(rule->values, rule->nr_values,
		  (struct rule_value){ xstrdup(name), xstrdup(fetch->text), when, fetch->counted,
				       fetch->is_string && !fetch->via_copy });
	if (!check_with_module(rule, name, error))
		return 0;
	rule->bytes[at_return] -= cost(fetch);
	value = &rule->values[--rule->nr_values];
	free(value->name);
	free(value->fetch);
	return -EINVAL;
}

static int add_condition(struct rule *rule, const char *text, struct kft_parse_error *error)
{
	char *first = rule->condition, *next;

	if (condition_compile(&rule->scope, text, &next, error))
		return -EINVAL;
	/* "0" replaces the earlier condition, so that it fits however long that was. */
	rule->condition = first && strcmp(next, "0") ? xasprintf("(%s) && (%s)", first, next) :
						       xstrdup(next);
	free(next);
	if (check_with_module(rule, text, error)) {
		free(rule->condition);
		rule->condition = first;
		return -EINVAL;
	}
	free(first);
	return 0;
}

/* Whether @text only names a parameter that a reader shows in full from the argument registers. */
static bool is_in_registers(const struct rule *rule, const char *text)
{
	const struct signature *signature = rule->scope.signature;

	for (unsigned int i = 0; signature && i < signature->nr_parameters; i++) {
		const struct slot *slot = &signature->parameters[i];

		/* An expression that points to characters is fetched as their text. */
		if (!strcmp(slot->name, text))
			return slot->nr_pieces == 1 && slot->pieces->source == PIECE_ARGUMENT &&
			       slot->pieces->size == slot->type->size &&
			       !operand_is_text(&(struct operand){ .type = slot->type });
	}
	return false;
}

int rule_add(struct rule *rule, enum spec_kind kind, const char *text,
	     struct kft_parse_error *error)
{
	bool at_return = kind == SPEC_OUT;
	struct operand operand;
	struct fetch fetch;

	rule->scope.at_return = at_return;
	if (kind == SPEC_IF)
		return add_condition(rule, text, error);
	if (expression_parse(&rule->scope, text, &operand, error))
		return -EINVAL;
	if (expression_fetch(&operand, &fetch, error)) {
		error->at = text;
		return -EINVAL;
	}
	if (!at_return && rule->has_registers && is_in_registers(rule, text))
		return 0;
	if (at_return && fetch.via_copy)
		return kft_reject(error, text,
				  "the function may have overwritten this on its stack; use --arg");
	return add_value(rule, text, &fetch, at_return ? READ_AT_RETURN : READ_AT_ENTRY, error);
}

static bool add_pieces(struct rule *rule, const struct slot *slot, enum read_time when)
{
	struct kft_parse_error error;
	struct fetch fetch;
	unsigned int i;
	bool fits = true;

	for (i = 0; i < slot->nr_pieces; i++) {
		if (slot->pieces[i].source != PIECE_FETCHED)
			continue;
		piece_fetch(&slot->pieces[i], slot->type, &fetch);
		fits &= !add_value(rule, slot->pieces[i].name, &fetch, when, &error);
	}
	return fits;
}

/* Whether the user has given a length for the text that @string would read up to a zero byte. */
static bool has_counted(const struct rule *rule, const struct fetch *string, enum read_time when)
{
	size_t size = (size_t)(strrchr(string->text, ':') - string->text);

	for (size_t i = 0; i < rule->nr_values; i++) {
		const struct rule_value *value = &rule->values[i];

		/* A string in user memory says so in its type, and an array after its sign. */
		if (value->counted && value->when == when && *value->fetch == *string->text &&
		    !strncmp(value->fetch + 1 + (value->fetch[1] == 'u'), string->text + 1, size))
			return true;
	}
	return false;
}

static bool add_string(struct rule *rule, const struct slot *slot, enum read_time when)
{
	struct operand operand = { .type = slot->type, .kind = OPERAND_SLOT, .slot = slot };
	struct kft_parse_error error;
	struct fetch fetch;

	if (!slot->string)
		return true;
	if (operand_fetch_text(&operand, &fetch, &error))
		return false;
	return has_counted(rule, &fetch, when) ||
	       !add_value(rule, slot->string, &fetch, when, &error);
}

/* A retry only adds to what the entry has, so one that does not fit is left out in silence. */
static void add_retries(struct rule *rule)
{
	struct kft_parse_error error;
	struct fetch fetch = { .size = KFT_STRING_MAX };

	for (size_t i = 0; i < rule->nr_values; i++) {
		if (rule->values[i].when != READ_AT_ENTRY || !rule->values[i].may_retry)
			continue;
		snprintf(fetch.text, sizeof(fetch.text), "%s", rule->values[i].fetch);
		add_value(rule, rule->values[i].name, &fetch, READ_ON_RETRY, &error);
	}
}

static const char *add_slots(struct rule *rule, bool returns)
{
	const struct signature *signature = rule->scope.signature;
	const char *left_out = NULL;
	unsigned int i;

	/* Strings are large, and their pointers are recorded anyway, so they are added last. */
	for (i = 0; i < signature->nr_parameters; i++) {
		if (!add_pieces(rule, &signature->parameters[i], READ_AT_ENTRY))
			left_out = signature->parameters[i].name;
	}
	if (returns && !(add_pieces(rule, &signature->result, READ_AT_RETURN) &&
			 add_string(rule, &signature->result, READ_AT_RETURN)))
		left_out = signature->result.name;
	for (i = 0; i < signature->nr_parameters; i++) {
		if (!add_string(rule, &signature->parameters[i], READ_AT_ENTRY))
			left_out = signature->parameters[i].name;
	}
	return left_out;
}

const char *rule_add_signature(struct rule *rule, bool returns)
{
	const char *left_out = rule->scope.signature ? add_slots(rule, returns) : NULL;

	if (returns)
		add_retries(rule);
	return left_out;
}

/* Prints @keyword before the first of them. */
static void print_values(struct bytes *text, const struct rule *rule, enum read_time when,
			 const char *keyword)
{
	for (size_t i = 0; i < rule->nr_values; i++) {
		const struct rule_value *value = &rule->values[i];

		if (value->when != when)
			continue;
		bytes_printf(text, "%s \"%s\"=%s", keyword, value->name, value->fetch);
		keyword = "";
	}
}

/* How many argument registers to record, or -1 if that is not known. */
static int registers_needed(const struct rule *rule)
{
	const struct signature *signature = rule->scope.signature;

	if (!signature || signature->variadic)
		return -1;
	/* A reader takes an entry with no word at all for one whose arguments were not recorded. */
	if (!signature->nr_registers && signature->nr_parameters && !rule->bytes[false])
		return 1;
	return (int)signature->nr_registers;
}

char *rule_text(const struct rule *rule)
{
	int needed = registers_needed(rule);
	struct bytes text = { 0 };

	if (rule_is_plain(rule) &&
	    (needed < 0 || needed == (int)registers[rule->scope.signature->architecture].nr_args))
		return NULL;
	bytes_printf(&text, "exact");
	if (rule->build_id)
		bytes_printf(&text, " build=%s", rule->build_id);
	if (needed >= 0)
		bytes_printf(&text, " args=%d", needed);
	print_values(&text, rule, READ_AT_ENTRY, "");
	print_values(&text, rule, READ_AT_RETURN, " return");
	print_values(&text, rule, READ_ON_RETRY, " retry");
	if (rule->condition)
		bytes_printf(&text, " if %s", rule->condition);
	return (char *)text.data;
}

void rule_free(struct rule *rule)
{
	size_t i;

	for (i = 0; i < rule->nr_values; i++) {
		free(rule->values[i].name);
		free(rule->values[i].fetch);
	}
	free(rule->values);
	free(rule->condition);
}
