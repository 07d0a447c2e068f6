// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "base/writer.h"
#include "trace/value_names.h"

static bool take_number(char **line, unsigned int base, u64 *value)
{
	return parse_number(strsep(line, " "), base, value);
}

static bool add_range(struct value_names *names, char *line)
{
	struct image_range range;

	if (!take_number(&line, 10, &range.image) || !take_number(&line, 16, &range.start) ||
	    !take_number(&line, 16, &range.end))
		return false;
	pointees_add_range(&names->pointees, range);
	return true;
}

static bool add_external(struct value_names *names, char *line)
{
	u64 id;

	if (!take_number(&line, 10, &id))
		return false;
	if (names->live && !map_get(&names->external, id))
		bytes_printf(&names->new_constants, "external %llu\n", id);
	map_put(&names->external, id, names);
	return true;
}

static bool add_gfp(struct value_names *names, char *line)
{
	u64 bits;

	if (!take_number(&line, 16, &bits) || !line || !*line)
		return false;
	for (size_t i = 0; i < names->nr_gfp; i++) {
		if (names->gfp[i].value == bits)
			return true;
	}
	array_add(names->gfp, names->nr_gfp, (struct enumerator){ xstrdup(line), bits });
	if (names->live)
		bytes_printf(&names->new_constants, "gfp %llx %s\n", bits, line);
	return true;
}

/* A line of an unknown kind is passed over, so that a later version can add some. */
static bool add_line(struct value_names *names, char *line)
{
	const char *kind = strsep(&line, " ");

	if (!strcmp(kind, "range"))
		return add_range(names, line);
	if (!strcmp(kind, "external"))
		return add_external(names, line);
	if (!strcmp(kind, "gfp"))
		return add_gfp(names, line);
	if (!strcmp(kind, "ioctl") || !strcmp(kind, "user_ioctl"))
		return line && !ioctls_add(&names->ioctls, line, *kind == 'u');
	return true;
}

bool value_names_load(struct value_names *names, char *text)
{
	while (text) {
		if (!add_line(names, strsep(&text, "\n")))
			return false;
	}
	return true;
}

void value_names_prepare(struct value_names *names)
{
	char *text __free(free) = NULL;

	if (!names->live || names->listed)
		return;
	names->listed = true;
	pointees_forget_ranges(&names->pointees);
	text = names->live->ask(names->live, 0);
	names->damaged |= !value_names_load(names, text);
}

void value_names_use_address(struct value_names *names, u64 address)
{
	char *text;

	if (!names->live || !pointees_need_question(&names->pointees, address))
		return;
	text = names->live->ask(names->live, address);
	if (!text || !*text) {
		free(text);
		return;
	}
	bytes_printf(&names->new_pointees, "%s", text);
	pointees_add(&names->pointees, text);
}

void value_names_use_command(struct value_names *names, u32 number)
{
	struct ioctl_name *name;

	if (!names->live)
		return;
	if (!names->has_system_ioctls)
		ioctls_add(&names->ioctls, names->live->ioctls, false);
	names->has_system_ioctls = true;
	for (name = map_get(&names->ioctls.by_number, number); name && !name->stored;
	     name = name->next) {
		bytes_printf(&names->new_constants, "%s 0x%x %s%s%s\n",
			     name->from_user ? "user_ioctl" : "ioctl", number, name->name,
			     name->module ? " " : "", name->module ?: "");
		name->stored = true;
	}
}

const char *value_names_pointer(struct value_names *names, char text[VALUE_NAME_MAX], u64 address,
				u64 ns)
{
	const struct symbol *symbol;
	char *at = text;

	if (!pointees_may_hold(&names->pointees, address))
		return NULL;
	value_names_use_address(names, address);
	symbol = pointees_find(&names->pointees, address, ns);
	if (!symbol || symbol->name_size + strlen(symbol->cold ?: "") + NUMBER_MAX + 4 >
		       VALUE_NAME_MAX)
		return NULL;
	at = stpcpy(stpcpy(at, symbol->is_data ? "&" : ""), symbol->name);
	if (symbol->cold)
		at = stpcpy(stpcpy(at, "."), symbol->cold);
	if (address != symbol->address)
		*format_hex(stpcpy(at, "+"), address - symbol->address) = '\0';
	return text;
}

/* A module that lists no gfp bits is too old to say where other modules come from. */
static bool may_be_external(const struct value_names *names, const struct image *image)
{
	return image->id && (!names->nr_gfp || names->damaged ||
			     map_get(&names->external, image->id));
}

const char *value_names_command(struct value_names *names, char text[VALUE_NAME_MAX], u64 number,
				struct ioctl_call call)
{
	const char *name;

	/* A command has 32 bits, which an int extends by its sign. */
	if (number != (u32)number && number != (u64)(s32)number)
		return NULL;
	value_names_use_command(names, (u32)number);
	call.external = may_be_external(names, call.function->image);
	name = ioctls_name(&names->ioctls, (u32)number, &call);
	return name || call.role != IOCTL_ALWAYS ? name : ioctl_spell(text, (u32)number);
}

const char *value_names_gfp(const struct value_names *names, char text[VALUE_NAME_MAX],
			    const struct type *type, u64 number)
{
	for (; type->kind == TYPE_TYPEDEF || type->kind == TYPE_CONST; type = type->target) {
		if (type->name && *type->name == 'g' && !strcmp(type->name, "gfp_t"))
			return flags_spell(text, names->gfp, names->nr_gfp, number);
	}
	return NULL;
}

void value_names_free(struct value_names *names)
{
	if (names->live)
		names->live->release(names->live);
	pointees_free(&names->pointees);
	ioctls_free(&names->ioctls);
	for (size_t i = 0; i < names->nr_gfp; i++)
		free((char *)names->gfp[i].name);
	free(names->gfp);
	map_clear(&names->external, NULL);
	bytes_free(&names->new_pointees);
	bytes_free(&names->new_constants);
}
