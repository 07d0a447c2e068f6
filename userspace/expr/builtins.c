// SPDX-License-Identifier: GPL-2.0
#include "expr/basic_types.h"
#include "expr/builtins.h"

#define reject(...)	kft_reject(error, NULL, __VA_ARGS__)

/* What @operand points to, without typedefs; NULL if it is no pointer. */
static const struct type *target_of(const struct operand *operand)
{
	const struct type *type = type_plain(operand->type);

	type = type->kind == TYPE_POINTER ? type_target(type) : NULL;
	return type ? type_plain(type) : NULL;
}

static bool points_to(const struct operand *operand, const char *name)
{
	const struct type *target = target_of(operand);

	return target && target->name && !strcmp(target->name, name) &&
	       (target->kind == TYPE_STRUCT || target->kind == TYPE_OPAQUE);
}

/* As the kernel's macro does, this checks that @pointer fits the member, unless it has no type. */
static int check_member(const struct operand *pointer, const struct operand *member,
			struct kft_parse_error *error)
{
	const struct type *target = target_of(pointer), *type = type_plain(member->type);

	if (member->width || member->kind != OPERAND_MEMORY || *member->base)
		return reject("expected a member that lies inside the struct and is no bit-field");
	if (!target && (!type_is_scalar(pointer->type) || pointer->type->size != sizeof(u64)))
		return reject_type(error, pointer->type, "is no pointer; give the member's address");
	if (!target || target->kind == TYPE_VOID)
		return 0;
	while (type->kind == TYPE_ARRAY && target->kind != TYPE_ARRAY)
		type = type_plain(type->target);
	if (type_is_scalar(type) ? type_is_scalar(target) && type->size == target->size :
				   !strcmp(type->name ?: "", target->name ?: ""))
		return 0;
	return reject_type(error, member->type,
			   "is this member's type, and the pointer points to something else");
}

static int parse_container_of(struct parser *parser, const char *at, struct operand *operand)
{
	struct kft_parse_error *error = parser->error;
	struct operand container, member;
	const char *member_at;

	if (parser_expect(parser, ",") || parser_type(parser, &container) ||
	    parser_expect(parser, ","))
		return -EINVAL;
	member = container;
	member.kind = OPERAND_MEMORY;
	member_at = parser->at + strspn(parser->at, " \t");
	if (parser_member(parser, &member) ||
	    parser_fail_at(parser, at, operand_decay(operand, error)) ||
	    parser_fail_at(parser, member_at, check_member(operand, &member, error)) ||
	    parser_fail_at(parser, at, operand_load(operand, error)))
		return -EINVAL;
	operand->offset -= member.offset;
	operand->type = type_pointer_to(container.type);
	operand->types = container.types;
	return 0;
}

static int this_cpu_ptr(struct operand *operand, struct kft_parse_error *error)
{
	const struct type *target = type_target(type_plain(operand->type));

	if (!target_of(operand))
		return reject_type(error, operand->type, "is no pointer");
	if (operand_this_cpu(operand, error))
		return -EINVAL;
	operand->type = type_pointer_to(target);
	return 0;
}

static int device_name(struct operand *operand, struct kft_parse_error *error)
{
	if (!points_to(operand, "device"))
		return reject_type(error, operand->type,
				   "is no struct device *; give one, as in dev_name(&pdev->dev)");
	return operand_index(operand, 0, error) ?: operand_member(operand, "kobj", error) ?:
	       operand_member(operand, "name", error);
}

static bool converts_byte_order(const char *name)
{
	return glob_match("ntoh[sl]", name) || glob_match("hton[sl]", name) ||
	       glob_match("[bl]e??_to_cpu", name) || glob_match("cpu_to_[bl]e??", name);
}

int builtin_parse(struct parser *parser, const char *at, const char *name, struct operand *operand)
{
	struct kft_parse_error *error = parser->error;
	int err;

	if (!strcmp(name, "container_of"))
		err = parser_operand(parser, operand) ?: parse_container_of(parser, at, operand);
	else if (!strcmp(name, "this_cpu_ptr"))
		err = parser_operand(parser, operand) ?:
		      parser_fail_at(parser, at, this_cpu_ptr(operand, error));
	else if (!strcmp(name, "dev_name"))
		err = parser_operand(parser, operand) ?:
		      parser_fail_at(parser, at, device_name(operand, error));
	else if (!strcmp(name, "path"))
		err = kft_reject(error, at,
				 "path() stands alone, or on the left of a comparison with text");
	else if (converts_byte_order(name))
		err = kft_reject(error, at,
				 "leave out %s(): a __be16 or the like is shown and compared as the number that it means",
				 name);
	else
		err = kft_reject(error, at,
				 "%.60s() is not supported; there are container_of(), this_cpu_ptr(), dev_name() and path()",
				 name);
	return err ?: parser_expect(parser, ")");
}

/* Only the kernel's own types have struct mount, which leads from one file system to the next. */
static int path_of_mount(const struct scope *scope, struct operand *operand, const char *address,
			 struct kft_parse_error *error)
{
	static const char *const names[] = { "mnt", "mnt_parent", "mnt_mountpoint" };
	struct unit *kernel = scope_kernel_types(scope);
	const struct type *mount = kernel ? types_find(kernel, "struct mount") : NULL;
	u64 offsets[ARRAY_SIZE(names)];

	if (!mount)
		return reject("a whole path needs the kernel's BTF or DWARF; path(file->f_path.dentry) gives the part inside the file system");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct operand member = { mount, kernel, .kind = OPERAND_MEMORY };

		if (operand_member(&member, names[i], error))
			return -EINVAL;
		offsets[i] = member.offset;
	}
	return operand_set_base(operand, error, "$path(%s,%llu,%llu,%llu)", address, offsets[0],
				offsets[1], offsets[2]);
}

static int to_pathname(const struct scope *scope, struct operand *operand,
		       struct kft_parse_error *error)
{
	struct fetch address;

	if (points_to(operand, "file") &&
	    (operand_index(operand, 0, error) || operand_member(operand, "f_path", error)))
		return -EINVAL;
	if (type_plain(operand->type)->kind == TYPE_STRUCT && operand_address(operand, error))
		return -EINVAL;
	if (!points_to(operand, "path") && !points_to(operand, "dentry"))
		return reject_type(error, operand->type,
				   "has no path; give a pointer to a struct file, path or dentry");
	if (operand_fetch_number(operand, &address, error) ||
	    (points_to(operand, "path") ? path_of_mount(scope, operand, address.text, error) :
	     operand_set_base(operand, error, "$dentry(%s)", address.text)))
		return -EINVAL;
	operand->kind = OPERAND_PATHNAME;
	operand->type = type_array_of(&char_type, 0);
	operand->via_copy = address.via_copy;
	return 0;
}

int builtin_parse_path(struct parser *parser, struct operand *operand)
{
	const char *at = parser->at;

	return parser_operand(parser, operand) ?: parser_expect(parser, ")") ?:
	       parser_fail_at(parser, at, to_pathname(parser->scope, operand, parser->error));
}
