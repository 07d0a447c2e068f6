// SPDX-License-Identifier: GPL-2.0
/* Finds a global or a function: its type in the debug info, and its address in kallsyms. */
#include "base/memory.h"
#include "expr/basic_types.h"
#include "expr/scope.h"
#include "symbols/kallsyms.h"

/* The most that the kernel reserves for the per-CPU variables of modules. */
#define PERCPU_RESERVE	(64 << 10)

#define reject(...)	kft_reject(error, NULL, __VA_ARGS__)

const struct type untyped_global = { .kind = TYPE_OPAQUE };
static const struct type function_type = { .kind = TYPE_FUNCTION };

struct global {
	const char *image;
	const struct kallsym *symbol;	/* NULL if its module is not loaded */
	const struct type *type;
	struct unit *types;
	bool percpu;
};

static bool describe(struct global *global, struct unit *types, const char *name)
{
	global->type = types ? types_variable(types, name, &global->percpu) : NULL;
	global->types = types;
	return global->type;
}

/* Keeps the last symbol of @image, or of any image if that is NULL, and returns their number. */
static size_t pick(struct global *global, const char *name, const char *image)
{
	const struct kallsym *symbol;
	size_t count = 0;

	for (size_t left = kallsyms_named(name, &symbol); left--; symbol++) {
		if (image && strcmp(image, kallsym_image(symbol)))
			continue;
		global->symbol = symbol;
		global->image = kallsym_image(symbol);
		count++;
	}
	return count;
}

static u64 kernel_address(const char *name)
{
	struct global global;

	return pick(&global, name, KFT_KERNEL_NAME) ? global.symbol->address : 0;
}

/* The modules' per-CPU variables follow the kernel's, far from the rest of their data. */
static bool lies_in_percpu(const struct kallsym *symbol)
{
	u64 start = kernel_address("__per_cpu_start"), end = kernel_address("__per_cpu_end");

	return end && symbol->address - start < end - start + (symbol->module ? PERCPU_RESERVE : 0);
}

/* The letter does not tell for the kernel, whose data is marked as text on some builds. */
static bool is_code(const struct kallsym *symbol)
{
	u64 start = kernel_address("_stext");

	if (symbol->module)
		return tolower((u8)symbol->type) == 't';
	return symbol->address - start < kernel_address("_etext") - start;
}

/* Returns how many symbols the name may mean. The function's own image hides the others. */
static size_t locate(const struct scope *scope, const struct name *name, struct global *global)
{
	const char *near = *name->owner ? name->owner : scope->find_captured ? NULL : scope->image;
	size_t count = pick(global, name->text, near);

	if (count || !near)
		return count;
	if (!*name->owner)
		count = pick(global, name->text, KFT_KERNEL_NAME) ?: pick(global, name->text, NULL);
	/* A module's DWARF tells of its variables even before it is loaded. */
	if ((!count || islower((u8)global->symbol->type)) && !image_is_loaded(near) &&
	    describe(global, scope_types(scope, name), name->text)) {
		global->image = near;
		global->symbol = NULL;
		return 1;
	}
	return count;
}

static int needs_owner(const struct name *name, const struct global *global,
		       struct kft_parse_error *error)
{
	return reject("there is no parameter '%.40s'; for the global, write %s::%.40s", name->text,
		      global->image, name->text);
}

/* A name without an owner is taken only if find_type() will give it the same type later. */
static int find_address(const struct scope *scope, const struct name *name, bool or_function,
			struct global *global, struct kft_parse_error *error)
{
	size_t count = locate(scope, name, global);
	const struct kallsym *symbol = global->symbol;
	bool is_function = symbol && is_code(symbol);
	bool is_static = !symbol || islower((u8)symbol->type);
	bool bare = !*name->owner && !scope->find_captured, elsewhere;
	struct name whole = *name;

	if (!count || (is_function && !or_function))
		return 0;
	elsewhere = strcmp(global->image, scope->image);
	if (bare && is_static && !is_function && (scope->shared || elsewhere))
		return scope->prototype ? needs_owner(name, global, error) : 0;
	if (count > 1)
		return reject("%zu symbols are named '%.60s'; give the module, as in %s::%.60s, or cast the address",
			      count, name->text, global->image, name->text);
	if (!symbol)
		return 1;
	if (!symbol->address)
		return reject("kptr_restrict hides the address of '%.60s'", name->text);
	if (is_function) {
		global->type = &function_type;
		return 1;
	}
	snprintf(whole.owner, sizeof(whole.owner), "%s", global->image);
	/* A module's DWARF declares the variables that it uses of others. */
	if (bare && elsewhere && describe(global, scope->types, name->text))
		return 1;
	if (bare && elsewhere && symbol->module)
		return needs_owner(name, global, error);
	describe(global, scope_types(scope, &whole), name->text);
	return 1;
}

static void find_type(const struct scope *scope, const struct name *name, struct global *global)
{
	if (!describe(global, scope_types(scope, name), name->text) && !*name->owner)
		describe(global, scope_kernel_types(scope), name->text);
}

int scope_find_global(const struct scope *scope, const struct name *name, bool or_function,
		      struct operand *operand, struct kft_parse_error *error)
{
	struct global global = { 0 };
	int found = 1;

	if (scope->image)
		found = find_address(scope, name, or_function, &global, error);
	else if (scope->typedb)
		find_type(scope, name, &global);
	else
		return 0;
	if (found <= 0)
		return found;

	*operand = (struct operand){
		global.type ?: &untyped_global, global.types ?: scope->types, .kind = OPERAND_MEMORY
	};
	/* The module looks a module's symbol up again whenever that is loaded. */
	if (global.symbol && (!global.symbol->module || scope->find_captured))
		sprintf(operand->base, "\\0x%llx", global.symbol->address);
	else if (global.image)
		sprintf(operand->base, "$symbol(%s:%s)", global.image, name->text);
	operand->on_this_cpu = global.percpu || (global.symbol && lies_in_percpu(global.symbol));
	if (operand->on_this_cpu && operand_set_base(operand, error, "$percpu(%s)", operand->base))
		return -EINVAL;
	if (operand->type == &function_type && operand_address(operand, error))
		return -EINVAL;
	return 1;
}
