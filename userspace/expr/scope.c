// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "expr/basic_types.h"
#include "expr/known.h"
#include "kmod/lib/pattern.h"

#define RAW_ARGUMENTS	32

#define reject(...)	kft_reject(error, NULL, __VA_ARGS__)

struct scope scope_of(struct typedb *typedb, const char *image, const struct prototype *prototype,
		      const struct signature *signature)
{
	return (struct scope){
		.types = typedb_unit(typedb, image, NULL) ?:
			 typedb_unit(typedb, KFT_KERNEL_NAME, NULL),
		.prototype = prototype, .signature = signature, .typedb = typedb, .image = image,
	};
}

struct unit *scope_kernel_types(const struct scope *scope)
{
	return scope->types ? unit_kernel(scope->types) : NULL;
}

struct unit *scope_types(const struct scope *scope, const struct name *name)
{
	if (!*name->owner || (scope->types && !strcmp(name->owner, unit_image(scope->types))))
		return scope->types;
	if (!strcmp(name->owner, KFT_KERNEL_NAME))
		return scope_kernel_types(scope);
	return scope->typedb ? typedb_unit(scope->typedb, name->owner, NULL) : NULL;
}

/* Without @slot the caller wants only the type, so the operand's kind does not matter. */
static int from_slot(struct operand *operand, const struct slot *slot, const struct type *type)
{
	operand->type = type;
	operand->slot = slot;
	operand->kind = slot ? OPERAND_SLOT : OPERAND_MEMORY;
	return 0;
}

/* A register of unknown type is shown in hexadecimal, as a pointer is. */
static int from_word(struct operand *operand, const char *name, const struct type *type)
{
	operand->type = type;
	operand->kind = OPERAND_WORD;
	sprintf(operand->base, "$%s", name);
	return 0;
}

static int find_result(const struct scope *scope, struct operand *operand,
		       struct kft_parse_error *error)
{
	const struct slot *slot = scope->signature ? &scope->signature->result : NULL;
	const struct type *type = slot ? slot->type :
				  scope->prototype ? scope->prototype->result : NULL;

	if (!scope->at_return)
		return reject("$retval is known only at return; use --out");
	if (!type)
		return from_word(operand, "retval", &void_pointer_type);
	if (type_plain(type)->kind == TYPE_VOID)
		return reject("this function returns nothing");
	return from_slot(operand, slot, type);
}

static bool is_raw_argument(const char *name)
{
	char *end;

	return !strncmp(name, "arg", 3) && name[3] >= '1' && name[3] <= '9' &&
	       strtoul(name + 3, &end, 10) <= RAW_ARGUMENTS && !*end;
}

static bool find_parameter(const struct scope *scope, struct operand *operand,
			   struct suggestions *suggestions)
{
	const struct signature *signature = scope->signature;
	const struct prototype *prototype = scope->prototype;
	bool by_number = scope->numbered_arguments && *suggestions->wanted == '$';
	const char *name = suggestions->wanted + by_number;

	for (unsigned int i = 0; prototype && i < prototype->nr_parameters; i++) {
		const struct slot *slot = signature ? &signature->parameters[i] : NULL;
		const char *own = slot ? slot->name : prototype->parameters[i].name;
		char numbered[16];

		sprintf(numbered, "arg%u", i + 1);
		if (!strcmp(own && !by_number ? own : numbered, name))
			return !from_slot(operand, slot, prototype->parameters[i].type);
		if (own)
			suggestions_offer(suggestions, own);
	}
	return !signature && !scope->find_captured && !scope->known && is_raw_argument(name) &&
	       !from_word(operand, name, &void_pointer_type);
}

bool scope_has_parameter(const struct scope *scope, const char *name)
{
	struct operand unused;

	return !strcmp(name, "$retval") ||
	       find_parameter(scope, &unused, &(struct suggestions){ .wanted = name });
}

static bool find_in_enum(const struct type *type, struct suggestions *suggestions, u64 *value)
{
	type = type_plain(type);
	for (u64 i = 0; type->kind == TYPE_ENUM && i < type->count; i++) {
		if (!type->enumerators[i].name)
			continue;
		if (!strcmp(type->enumerators[i].name, suggestions->wanted)) {
			*value = type->enumerators[i].value;
			return true;
		}
		suggestions_offer(suggestions, type->enumerators[i].name);
	}
	return false;
}

/* One way to look a name up in the types of an image. It fills in @found only if it succeeds. */
typedef bool (*type_finder)(struct unit *types, const char *name, struct operand *found);

static bool find_enumerator(struct unit *types, const char *name, struct operand *found)
{
	u64 value;
	const struct type *type = types ? types_enumerator(types, name, &value) : NULL;

	if (type)
		*found = (struct operand){ type, types, .offset = value };
	return type;
}

static bool find_definition(struct unit *types, const char *name, struct operand *found)
{
	const struct type *type = types ? types_find(types, name) : NULL;

	/* A typedef of a struct that is only declared is still of use, as a pointer's target. */
	if (!type || type->kind == TYPE_OPAQUE)
		return false;
	*found = (struct operand){ .type = type, .types = types };
	return true;
}

static bool are_alike(const struct operand *one, const struct operand *other)
{
	const struct type *a = type_plain(one->type), *b = type_plain(other->type);

	if (one->offset != other->offset || a->kind != b->kind || a->size != b->size ||
	    a->count != b->count)
		return false;
	for (u64 i = 0; a->members && i < a->count; i++) {
		if (a->members[i].bit_offset != b->members[i].bit_offset ||
		    strcmp(a->members[i].name ?: "", b->members[i].name ?: ""))
			return false;
	}
	return true;
}

/* Looks in the owner's types; or else in the function's and then the kernel's. */
static bool find_nearby(const struct scope *scope, const struct name *name, type_finder find,
			struct operand *found)
{
	return find(scope_types(scope, name), name->text, found) ||
	       (!*name->owner && find(scope_kernel_types(scope), name->text, found));
}

/* Returns 1 if the modules that know @name agree on it, 0 if none knows it, or -EINVAL. */
static int find_in_modules(const struct scope *scope, const struct name *name, type_finder find,
			   struct operand *found, struct kft_parse_error *error)
{
	struct strings modules = { 0 };
	const char *owner = NULL;
	int err = 0;

	if (!scope->typedb || *name->owner)
		return 0;
	typedb_modules(scope->typedb, &modules);
	for (size_t i = 0; i < modules.count && !err; i++) {
		struct operand other;

		if (!find(typedb_unit(scope->typedb, modules.all[i], NULL), name->text,
			  owner ? &other : found))
			continue;
		if (owner && !are_alike(found, &other))
			err = reject("'%.60s' differs between %s and %s; put MODULE:: before its name",
				     name->text, owner, modules.all[i]);
		owner = owner ?: modules.all[i];
	}
	free(modules.all);
	return err ?: !!owner;
}

int scope_find_type(const struct scope *scope, const struct name *name, struct operand *operand,
		    struct kft_parse_error *error)
{
	int found;

	*operand = (struct operand){ .type = basic_type(name->text), .types = scope->types };
	if (operand->type || find_nearby(scope, name, find_definition, operand))
		return 0;
	found = find_in_modules(scope, name, find_definition, operand, error);
	if (found)
		return found < 0 ? found : 0;
	if (*name->owner)
		return reject("'%.60s' is not among the types of %.60s", name->text, name->owner);
	return reject("'%.100s' is not among the types of the kernel and its modules", name->text);
}

static int find_current(const struct scope *scope, struct operand *operand)
{
	static const struct name task = { .text = "struct task_struct" };

	if (!find_nearby(scope, &task, find_definition, operand))
		return from_word(operand, "current", &void_pointer_type);
	return from_word(operand, "current", type_pointer_to(operand->type));
}

/* Enum constants come first, since to look for a global may mean reading /proc/kallsyms. */
static int find_outside(const struct scope *scope, const struct name *name, bool or_function,
			struct operand *operand, struct kft_parse_error *error)
{
	bool capital = isupper((u8)*name->text);
	int found;

	/* A mistyped or missing parameter must not pass for one of the kernel's odd constants. */
	if ((capital || *name->owner) && find_nearby(scope, name, find_enumerator, operand))
		return 1;
	found = capital ? find_in_modules(scope, name, find_enumerator, operand, error) : 0;
	return found ?: scope_find_global(scope, name, or_function, operand, error);
}

int scope_find_value(const struct scope *scope, const struct name *name,
		     const struct operand *compared, struct operand *operand,
		     struct kft_parse_error *error)
{
	const char *text = name->text;
	struct suggestions parameters = { .wanted = text }, constants = { .wanted = text };
	int found;

	*operand = (struct operand){ .type = &int_type, .types = scope->types };
	found = scope->find_captured ? scope->find_captured(scope, name, operand, error) : 0;
	if (!found && !*name->owner) {
		if (!strcmp(text, "$retval"))
			return find_result(scope, operand, error);
		if (find_parameter(scope, operand, &parameters))
			return 0;
		if (!strcmp(text, "current") && !scope->known)
			return find_current(scope, operand);
		operand->offset = !strcmp(text, "true");
		if (operand->offset || !strcmp(text, "false") || !strcmp(text, "NULL"))
			return 0;
		if (compared && find_in_enum(compared->type, &constants, &operand->offset)) {
			operand->type = compared->type;
			return 0;
		}
	}
	if (scope->known && scope->known->find_constant(scope->known, text, compared, operand))
		return 0;
	/* A function is of use only in a comparison. Elsewhere its name is a slip. */
	found = found ?: find_outside(scope, name, compared || *name->owner || scope->find_captured,
				      operand, error);
	if (found)
		return found < 0 ? found : 0;

	if (*name->owner)
		return reject("%.60s has no global or enum constant '%.60s'", name->owner, text);
	if (scope->find_captured)
		return reject("no global or captured argument is named '%.60s'", text);
	if (compared && type_plain(compared->type)->kind == TYPE_ENUM)
		return reject("this enum has no constant '%.60s'%s", text, did_you_mean(&constants));
	if (isupper((u8)*text))
		return reject("'%.40s' is no parameter or enum constant; give its number if it is a macro, or in an enum that no code uses, which the debug info omits",
			      text);
	if (!scope->prototype)
		return reject("the parameters are unknown here; use arg1, arg2... for the registers, or give --debuginfo PATH");
	return reject("there is no parameter '%.60s'%s", text,
		      parameters.count ? did_you_mean(&parameters) : ", and no such global");
}
