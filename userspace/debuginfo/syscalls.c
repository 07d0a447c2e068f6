// SPDX-License-Identifier: GPL-2.0
/* Adds a system call's own parameters to the prototype of its wrapper. */
#include "base/file.h"
#include "debuginfo/syscalls.h"

#define SYSCALL_ARGS_MAX	6

/* Wrappers for 32-bit programs are left out: they convert their arguments in several ways. */
static const struct wrapper {
	const char *prefix;
	u8 offsets[SYSCALL_ARGS_MAX];	/* in struct pt_regs, whose layout is ABI */
} wrappers[] = {
	{ "__x64_sys_", { 112, 104, 96, 56, 72, 64 } },		/* di, si, dx, r10, r8, r9 */
	{ "__arm64_sys_", { 0, 8, 16, 24, 32, 40 } },
};

static const struct type void_type = { .kind = TYPE_VOID, .name = "void", .align = 1 };
static const struct type word_type = { TYPE_INTEGER, "unsigned long", .size = 8, .align = 8 };

static const struct wrapper *find_wrapper(const char *symbol)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrappers) && !strchr(symbol, '.'); i++) {
		if (!strncmp(symbol, wrappers[i].prefix, strlen(wrappers[i].prefix)))
			return &wrappers[i];
	}
	return NULL;
}

const char *syscall_of_wrapper(const char *symbol)
{
	const struct wrapper *wrapper = find_wrapper(symbol);

	return wrapper ? symbol + strlen(wrapper->prefix) : NULL;
}

static const struct type *new_type(struct pool *pool, struct type type)
{
	return memcpy(pool_alloc(pool, 1, sizeof(type)), &type, sizeof(type));
}

static const struct type *constant(struct pool *pool, const struct type *type)
{
	return new_type(pool, (struct type){ TYPE_CONST, .size = type->size, .align = type->align,
					     .target = type });
}

/* Looks up the words before the first '*' of a declaration. An unknown type is opaque. */
static const struct type *parse_base(struct pool *pool, struct unit *types, char *words)
{
	char *name = pool_alloc(pool, strlen(words) + sizeof(" int"), 1), *word;
	const struct type *type;
	bool is_const = false;

	while ((word = strsep(&words, " "))) {
		if (!strcmp(word, "const"))
			is_const = true;
		else if (*word && strcmp(word, "__user") && !strchr(word, '('))
			strcat(strcat(name, *name ? " " : ""), word);
	}
	if (!strcmp(name, "unsigned"))
		strcat(name, " int");
	type = !strcmp(name, "void") ? &void_type : types_find(types, name);
	if (!type)
		type = new_type(pool, (struct type){ TYPE_OPAQUE, strrchr(name, ' ') ?
						     strrchr(name, ' ') + 1 : name, .align = 1 });
	return is_const ? constant(pool, type) : type;
}

/* @text is a declaration without its name, such as "const char *const *". */
static const struct type *parse_type(struct pool *pool, struct unit *types, char *text)
{
	const struct type *type = parse_base(pool, types, strsep(&text, "*"));

	while (text) {
		type = new_type(pool, (struct type){ TYPE_POINTER, .size = 8, .align = 8,
						     .is_user = true, .target = type });
		if (strstr(strsep(&text, "*"), "const"))
			type = constant(pool, type);
	}
	return type_is_scalar(type) ? type : &word_type;
}

const struct prototype *syscall_from_format(struct pool *pool, struct unit *types, char *format)
{
	struct parameter *parameters = pool_alloc(pool, SYSCALL_ARGS_MAX, sizeof(*parameters));
	struct prototype *body = pool_alloc(pool, 1, sizeof(*body));
	char *at = strstr(format, " __syscall_nr;");

	if (!at)
		return NULL;
	body->parameters = parameters;
	while (at && (at = strstr(at, "\tfield:"))) {
		char *field = strsep(&at, ";") + strlen("\tfield:"), *name = strrchr(field, ' ');

		/* Newer kernels append copies of the strings that the arguments point to. */
		if (strstr(field, "__data_loc "))
			break;
		if (!name || body->nr_parameters == SYSCALL_ARGS_MAX)
			return NULL;
		*name++ = '\0';
		parameters[body->nr_parameters++] = (struct parameter){
			.name = pool_add(pool, xstrdup(name)),
			.type = parse_type(pool, types, field),
		};
	}
	return body;
}

const struct prototype *syscall_from_tracefs(struct pool *pool, struct unit *types,
					     const char *call)
{
	static const char *const mounts[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		char *path __free(free) = xasprintf("%s/events/syscalls/sys_enter_%s/format",
						    mounts[i], call);
		char *format __free(free) = NULL;

		if (!file_read(path, &format))
			return syscall_from_format(pool, types, format);
	}
	return NULL;
}

/* These calls fill the saved registers with those that the program is to go on with. */
static bool replaces_registers(const char *call)
{
	return !strncmp(call, "execve", strlen("execve"));
}

const struct prototype *syscall_join(struct pool *pool, const struct prototype *wrapper,
				     const struct prototype *body)
{
	const struct wrapper *kind = find_wrapper(wrapper->name);
	unsigned int count = body->nr_parameters;
	struct parameter *parameters;
	struct location *locations;
	struct prototype *joined;

	if (!kind || wrapper->nr_parameters != 1 || wrapper->is_clone || count > SYSCALL_ARGS_MAX)
		return wrapper;
	for (unsigned int i = 0; i < count; i++) {
		if (!type_is_scalar(body->parameters[i].type))
			return wrapper;
	}
	parameters = pool_alloc(pool, 1 + count, sizeof(*parameters));
	locations = pool_alloc(pool, 1 + count, sizeof(*locations));
	/* BTF may have the name from the weak stub that the wrapper overrides: "__unused". */
	parameters[0] = (struct parameter){ .name = "regs", .type = wrapper->parameters->type };
	for (unsigned int i = 0; i < count; i++) {
		const struct parameter *own = &body->parameters[i];

		locations[i] = (struct location){ LOCATION_SAVED, kind->offsets[i], 0,
						  (u32)own->type->size };
		parameters[1 + i] = (struct parameter){ own->name, own->type, &locations[i], 1 };
	}
	joined = pool_alloc(pool, 1, sizeof(*joined));
	*joined = *wrapper;
	joined->parameters = parameters;
	joined->nr_parameters = 1 + count;
	joined->nr_saved = count;
	joined->replaces_saved = replaces_registers(syscall_of_wrapper(wrapper->name));
	return joined;
}
