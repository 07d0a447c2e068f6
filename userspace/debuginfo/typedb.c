// SPDX-License-Identifier: GPL-2.0
/* Chooses the file and the format that each image's types come from, and caches the result. */
#include <sys/utsname.h>

#include "base/memory.h"
#include "base/message.h"
#include "debuginfo/finder.h"
#include "debuginfo/unit.h"
#include "kmod/lib/pattern.h"

struct typedb {
	struct finder *finder;
	struct unit *images;
	bool use_dwarf, use_btf;
	bool refused, hurried;
	bool warned_of_kernel_btf;
};

struct typedb *typedb_new(const char *const *paths, size_t nr_paths)
{
	struct typedb *typedb = xcalloc(1, sizeof(*typedb));
	const char *source = getenv("KFTRACE_TYPES") ?: "";

	typedb->finder = finder_new("", paths, nr_paths);
	typedb->use_dwarf = !*source || !strcmp(source, "dwarf");
	typedb->use_btf = !*source || !strcmp(source, "btf");
	if (!typedb->use_dwarf && !typedb->use_btf && strcmp(source, "none")) {
		complain("KFTRACE_TYPES is '%s'; it takes btf, dwarf or none", shown(source));
		typedb->refused = true;
	}
	return typedb;
}

void typedb_free(struct typedb *typedb)
{
	if (!typedb)
		return;
	while (typedb->images) {
		struct unit *types = typedb->images;

		typedb->images = types->next;
		func_names_free(&types->names);
		map_clear(&types->wrappers, NULL);
		pool_free(&types->pool);
		btf_reader_free(types->btf);
		dwarf_reader_free(types->dwarf);
		binary_close(types->binary);
		free(types->image);
		free(types->build_id);
		free(types);
	}
	finder_free(typedb->finder);
	free(typedb);
}

bool typedb_refused(const struct typedb *typedb)
{
	return typedb->refused || finder_refused(typedb->finder);
}

void typedb_hurry(struct typedb *typedb, bool hurried)
{
	typedb->hurried = hurried;
}

bool typedb_is_hurried(const struct typedb *typedb)
{
	return typedb->hurried;
}

/* @id is the build id of the image that is loaded now, or NULL if it has none. */
static bool may_be_loaded_build(const struct unit *types, const char *id)
{
	return id ? same_build(types->build_id, id) : types->is_running && !types->build_id;
}

void typedb_refresh(struct typedb *typedb)
{
	struct unit *types;

	for (types = typedb->images; types; types = types->next) {
		char *id __free(free) = NULL;

		if (types->is_default && finder_loaded(typedb->finder, types->image, &id) &&
		    !may_be_loaded_build(types, id)) {
			types->is_default = false;
			types->is_running = false;
		}
	}
}

static struct unit *get_types(struct typedb *typedb, const char *image, const char *build_id)
{
	struct unit *types;
	char *loaded_id;
	bool loaded;

	for (types = typedb->images; types; types = types->next) {
		if (!strcmp(types->image, image) &&
		    (build_id ? same_build(types->build_id, build_id) : types->is_default))
			return types;
	}
	loaded = finder_loaded(typedb->finder, image, &loaded_id);
	types = xcalloc(1, sizeof(*types));
	types->typedb = typedb;
	types->image = xstrdup(image);
	types->is_default = !build_id || same_build(build_id, loaded_id);
	types->is_running = loaded && types->is_default;
	types->build_id = build_id ? xstrdup(build_id) : loaded_id;
	if (build_id)
		free(loaded_id);
	types->next = typedb->images;
	typedb->images = types;
	return types;
}

static struct binary *probed_binary(struct unit *types)
{
	struct typedb *typedb = types->typedb;
	struct binary *binary;

	if (types->searched)
		return types->binary;
	types->searched = true;
	binary = finder_find(typedb->finder, types->image, types->build_id);
	if (binary && binary->build_id && types->is_running && !types->build_id &&
	    strcmp(types->image, KFT_KERNEL_NAME)) {
		complain("%s is from another build of %s: its build id is %s, and the loaded module has none"
			 MORE "it is not used; give that build's own file with --debuginfo",
			 binary->path, types->image, binary->build_id);
		typedb->refused |= finder_named(typedb->finder, binary->path);
		binary_close(binary);
		return NULL;
	}
	types->binary = binary;
	return binary;
}

struct binary *unit_binary(struct unit *types)
{
	struct binary *binary = probed_binary(types);

	if (binary && !binary->module && binary_load(binary)) {
		types->typedb->refused |= finder_named(types->typedb->finder, binary->path);
		binary_close(binary);
		types->binary = NULL;
	}
	return types->binary;
}

static struct dwarf_reader *open_dwarf(struct unit *types)
{
	if (!types->tried_dwarf && types->typedb->use_dwarf && probed_binary(types) &&
	    types->binary->has_dwarf && unit_binary(types))
		types->dwarf = dwarf_reader_new(types->binary);
	types->tried_dwarf = true;
	return types->dwarf;
}

static bool for_this_kernel(const struct binary *module)
{
	struct utsname system;

	return module->release && !uname(&system) && !strcmp(module->release, system.release);
}

/* An error in the kernel's BTF affects every module too, so it is reported only once. */
static void report_btf_error(struct typedb *typedb, const struct btf_error *error)
{
	if (!error->advice || (error->of_kernel && typedb->warned_of_kernel_btf))
		return;
	typedb->warned_of_kernel_btf |= error->of_kernel;
	complain("%s; going on without its types" MORE "%s", error->text, error->advice);
}

static struct btf_reader *open_btf(struct unit *types)
{
	struct btf_error loaded = { 0 }, in_file = { 0 };

	if (types->tried_btf || !types->typedb->use_btf)
		return types->btf;
	types->tried_btf = true;
	if (types->is_running)
		types->btf = btf_reader_open(types->image, NULL, &loaded);
	/* A module's BTF extends that of the kernel it was built for, which must be this one. */
	if (!types->btf && probed_binary(types) &&
	    (!strcmp(types->image, KFT_KERNEL_NAME) || for_this_kernel(types->binary)))
		types->btf = btf_reader_open(types->image, types->binary->plain_path, &in_file);
	if (!types->btf)
		report_btf_error(types->typedb, loaded.advice ? &loaded : &in_file);
	return types->btf;
}

/* Warns of types that no build id confirms. Only the running kernel's own BTF needs none. */
static void warn_if_unverified(struct unit *types)
{
	bool is_kernel = !strcmp(types->image, KFT_KERNEL_NAME);

	if (types->warned_unverified || types->build_id || types_build_id(types) ||
	    (is_kernel && !types->dwarf))
		return;
	types->warned_unverified = true;
	complain("%s has no build id, so nothing confirms that its types are of the build that runs"
		 MORE "with another build's types, values are wrong; link it with --build-id",
		 types->image);
}

struct unit *typedb_unit(struct typedb *typedb, const char *image, const char *build_id)
{
	struct unit *types = get_types(typedb, image, build_id);

	/* BTF also stands in for the parts of split DWARF that are missing. */
	if (!open_dwarf(types) || types->binary->nr_missing)
		open_btf(types);
	if (!types->dwarf && !types->btf)
		return NULL;
	warn_if_unverified(types);
	return types;
}

struct binary *typedb_binary(struct typedb *typedb, const char *image, const char *build_id)
{
	return unit_binary(get_types(typedb, image, build_id));
}

void typedb_modules(struct typedb *typedb, struct strings *names)
{
	finder_modules(typedb->finder, names);
}

struct typedb *unit_typedb(const struct unit *types)
{
	return types->typedb;
}

const char *unit_image(const struct unit *types)
{
	return types->image;
}

const char *types_build_id(const struct unit *types)
{
	if (!types || !strcmp(types->image, KFT_KERNEL_NAME))
		return NULL;
	return types->build_id ?: types->binary ? types->binary->build_id : NULL;
}

const struct type *types_find(struct unit *types, const char *name)
{
	const struct type *type = types->dwarf ? dwarf_reader_type(types->dwarf, name) : NULL;

	return type || !types->btf ? type : btf_reader_type(types->btf, name);
}

const struct type *types_variable(struct unit *types, const char *name, bool *percpu)
{
	const struct type *type = types->dwarf ? dwarf_reader_variable(types->dwarf, name) : NULL;
	struct unit *kernel;

	*percpu = false;
	if (!type && types->btf)
		return btf_reader_variable(types->btf, name, percpu);
	if (type && binary_has_percpu(types->binary, name))
		*percpu = true;
	/* A declaration does not tell the section, but the kernel's definition does. */
	if (type && binary_imports(types->binary, name)) {
		kernel = unit_kernel(types);
		if (kernel && kernel != types)
			types_variable(kernel, name, percpu);
	}
	return type;
}

const struct type *types_enumerator(struct unit *types, const char *name, u64 *value)
{
	const struct type *type =
		types->dwarf ? dwarf_reader_enumerator(types->dwarf, name, value) : NULL;

	return type || !types->btf ? type : btf_reader_enumerator(types->btf, name, value);
}

static const struct type *find_definition(struct unit *types, const char *tag)
{
	static const char *const keywords[] = { "struct", "union", "enum" };

	for (size_t i = 0; types && i < ARRAY_SIZE(keywords); i++) {
		char *name __free(free) = xasprintf("%s %s", keywords[i], tag);
		const struct type *type = types_find(types, name);

		if (type && type->kind != TYPE_OPAQUE)
			return type;
	}
	return NULL;
}

struct unit *unit_kernel(struct unit *module)
{
	struct typedb *typedb = module->typedb;

	if (!strcmp(module->image, KFT_KERNEL_NAME))
		return module;
	if (module->is_running || (module->binary && for_this_kernel(module->binary)))
		return typedb_unit(typedb, KFT_KERNEL_NAME, NULL);
	for (const struct unit *types = typedb->images; types; types = types->next) {
		if (!strcmp(types->image, KFT_KERNEL_NAME) && !types->is_running)
			return typedb_unit(typedb, KFT_KERNEL_NAME, types->build_id);
	}
	return NULL;
}

const struct type *types_complete(struct unit *types, const struct type *type)
{
	const struct type *plain = type_plain(type), *found;

	if (!types || plain->kind != TYPE_OPAQUE || !plain->name)
		return type;
	found = find_definition(types, plain->name);
	if (!found && strcmp(types->image, KFT_KERNEL_NAME))
		found = find_definition(unit_kernel(types), plain->name);
	return found ?: type;
}
