// SPDX-License-Identifier: GPL-2.0
/* Chooses the file and the format that each image's types come from, and caches the result. */
#include <sys/utsname.h>

#include "base/memory.h"
#include "base/message.h"
#include "debuginfo/btf.h"
#include "debuginfo/dwarf_unit.h"
#include "debuginfo/finder.h"
#include "debuginfo/typedb.h"
#include "kmod/lib/pattern.h"

struct unit {
	struct unit *next;
	struct typedb *typedb;
	char *image;
	char *build_id;		/* NULL if any will do */
	bool is_default;	/* it answers requests with no build id */
	bool is_running;
	bool searched, tried_dwarf, tried_btf, told_unverified;
	struct binary *binary;
	struct debuginfo *dwarf;
	struct btf_unit *btf;
};

struct typedb {
	struct finder *finder;
	struct unit *units;
	bool use_dwarf, use_btf;
	bool refused;
	bool told_of_kernel_btf;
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
	while (typedb->units) {
		struct unit *unit = typedb->units;

		typedb->units = unit->next;
		btf_unit_free(unit->btf);
		debuginfo_free(unit->dwarf);
		binary_close(unit->binary);
		free(unit->image);
		free(unit->build_id);
		free(unit);
	}
	finder_free(typedb->finder);
	free(typedb);
}

bool typedb_refused(const struct typedb *typedb)
{
	return typedb->refused || finder_refused(typedb->finder);
}

/* @id is the build id of the image that is loaded now, or NULL if it has none. */
static bool may_be_loaded_build(const struct unit *unit, const char *id)
{
	return id ? same_build(unit->build_id, id) : unit->is_running && !unit->build_id;
}

void typedb_refresh(struct typedb *typedb)
{
	struct unit *unit;

	for (unit = typedb->units; unit; unit = unit->next) {
		char *id = NULL;

		if (unit->is_default && finder_loaded(typedb->finder, unit->image, &id) &&
		    !may_be_loaded_build(unit, id)) {
			unit->is_default = false;
			unit->is_running = false;
		}
		free(id);
	}
}

static struct unit *get_unit(struct typedb *typedb, const char *image, const char *build_id)
{
	struct unit *unit;
	char *loaded_id;
	bool loaded;

	for (unit = typedb->units; unit; unit = unit->next) {
		if (!strcmp(unit->image, image) &&
		    (build_id ? same_build(unit->build_id, build_id) : unit->is_default))
			return unit;
	}
	loaded = finder_loaded(typedb->finder, image, &loaded_id);
	unit = xcalloc(1, sizeof(*unit));
	unit->typedb = typedb;
	unit->image = xstrdup(image);
	unit->is_default = !build_id || same_build(build_id, loaded_id);
	unit->is_running = loaded && unit->is_default;
	unit->build_id = build_id ? xstrdup(build_id) : loaded_id;
	if (build_id)
		free(loaded_id);
	unit->next = typedb->units;
	typedb->units = unit;
	return unit;
}

static struct binary *probed_binary(struct unit *unit)
{
	struct typedb *typedb = unit->typedb;
	struct binary *binary;

	if (unit->searched)
		return unit->binary;
	unit->searched = true;
	binary = finder_find(typedb->finder, unit->image, unit->build_id);
	if (binary && binary->build_id && unit->is_running && !unit->build_id &&
	    strcmp(unit->image, KFT_KERNEL_NAME)) {
		complain("%s is from another build of %s: its build id is %s, and the loaded module has none"
			 MORE "it is not used; give that build's own file with --debuginfo",
			 binary->path, unit->image, binary->build_id);
		typedb->refused |= finder_named(typedb->finder, binary->path);
		binary_close(binary);
		return NULL;
	}
	unit->binary = binary;
	return binary;
}

static struct binary *loaded_binary(struct unit *unit)
{
	struct binary *binary = probed_binary(unit);

	if (binary && !binary->module && binary_load(binary)) {
		unit->typedb->refused |= finder_named(unit->typedb->finder, binary->path);
		binary_close(binary);
		unit->binary = NULL;
	}
	return unit->binary;
}

static struct debuginfo *unit_dwarf(struct unit *unit)
{
	if (!unit->tried_dwarf && unit->typedb->use_dwarf && probed_binary(unit) &&
	    unit->binary->has_dwarf && loaded_binary(unit))
		unit->dwarf = debuginfo_new(unit->binary);
	unit->tried_dwarf = true;
	return unit->dwarf;
}

static bool for_this_kernel(const struct binary *module)
{
	struct utsname system;

	return module->release && !uname(&system) && !strcmp(module->release, system.release);
}

/* An error in the kernel's BTF affects every module too, so it is reported only once. */
static void tell_fault(struct typedb *typedb, const struct btf_fault *fault)
{
	if (!fault->cure || (fault->of_kernel && typedb->told_of_kernel_btf))
		return;
	typedb->told_of_kernel_btf |= fault->of_kernel;
	complain("%s; going on without its types" MORE "%s", fault->text, fault->cure);
}

static struct btf_unit *unit_btf(struct unit *unit)
{
	struct btf_fault loaded = { 0 }, in_file = { 0 };

	if (unit->tried_btf || !unit->typedb->use_btf)
		return unit->btf;
	unit->tried_btf = true;
	if (unit->is_running)
		unit->btf = btf_unit_open(unit->image, NULL, &loaded);
	/* A module's BTF extends that of the kernel it was built for, which must be this one. */
	if (!unit->btf && probed_binary(unit) &&
	    (!strcmp(unit->image, KFT_KERNEL_NAME) || for_this_kernel(unit->binary)))
		unit->btf = btf_unit_open(unit->image, unit->binary->plain_path, &in_file);
	if (!unit->btf)
		tell_fault(unit->typedb, loaded.cure ? &loaded : &in_file);
	return unit->btf;
}

/* Warns of types that no build id confirms. Only the running kernel's own BTF needs none. */
static void tell_if_unverified(struct unit *unit)
{
	bool is_kernel = !strcmp(unit->image, KFT_KERNEL_NAME);

	if (unit->told_unverified || unit->build_id || unit_build_id(unit) ||
	    (is_kernel && !unit->dwarf))
		return;
	unit->told_unverified = true;
	complain("%s has no build id, so nothing confirms that its types are of the build that runs"
		 MORE "with another build's types, values are wrong; link it with --build-id",
		 unit->image);
}

struct unit *typedb_unit(struct typedb *typedb, const char *image, const char *build_id)
{
	struct unit *unit = get_unit(typedb, image, build_id);

	if (!unit_dwarf(unit) && !unit_btf(unit))
		return NULL;
	tell_if_unverified(unit);
	return unit;
}

struct binary *typedb_binary(struct typedb *typedb, const char *image, const char *build_id)
{
	return loaded_binary(get_unit(typedb, image, build_id));
}

const struct prototype *unit_prototype(struct unit *unit, const char *symbol, unsigned int nth,
				       unsigned int count)
{
	/* BTF is made from DWARF, so there is no point in trying it when DWARF has no answer. */
	if (unit->dwarf)
		return debuginfo_prototype(unit->dwarf, symbol, nth, count);
	if (nth || count != 1 || strchr(symbol, '.'))
		return NULL;
	return btf_unit_prototype(unit->btf, symbol);
}

const char *unit_build_id(const struct unit *unit)
{
	if (!unit || !strcmp(unit->image, KFT_KERNEL_NAME))
		return NULL;
	return unit->build_id ?: unit->binary ? unit->binary->build_id : NULL;
}

bool unit_confuses_clones(const struct unit *unit)
{
	return !unit->dwarf;
}

size_t clone_origin_size(const char *symbol)
{
	const char *suffix = strchr(symbol, '.');

	/* "f.part.0.isra.0" is a piece of an "f" that is still there. */
	if (!suffix || (strncmp(suffix, ".isra.", strlen(".isra.")) &&
			strncmp(suffix, ".constprop.", strlen(".constprop."))))
		return 0;
	return (size_t)(suffix - symbol);
}

const struct type *unit_type(struct unit *unit, const char *name)
{
	return unit->dwarf ? debuginfo_type(unit->dwarf, name) : btf_unit_type(unit->btf, name);
}

const struct type *unit_variable(struct unit *unit, const char *name)
{
	if (unit->dwarf)
		return debuginfo_variable(unit->dwarf, name);
	return btf_unit_variable(unit->btf, name);
}

static const struct type *find_definition(struct unit *unit, const char *tag)
{
	static const char *const keywords[] = { "struct", "union", "enum" };

	for (size_t i = 0; unit && i < ARRAY_SIZE(keywords); i++) {
		char *name = xasprintf("%s %s", keywords[i], tag);
		const struct type *type = unit_type(unit, name);

		free(name);
		if (type && type->kind != TYPE_OPAQUE)
			return type;
	}
	return NULL;
}

/* The types of the kernel that goes with @module. In a recording, it need not be this kernel. */
static struct unit *kernel_of(const struct unit *module)
{
	struct typedb *typedb = module->typedb;

	if (module->is_running || (module->binary && for_this_kernel(module->binary)))
		return typedb_unit(typedb, KFT_KERNEL_NAME, NULL);
	for (const struct unit *unit = typedb->units; unit; unit = unit->next) {
		if (!strcmp(unit->image, KFT_KERNEL_NAME) && !unit->is_running)
			return typedb_unit(typedb, KFT_KERNEL_NAME, unit->build_id);
	}
	return NULL;
}

const struct type *unit_complete(struct unit *unit, const struct type *type)
{
	const struct type *plain = type_plain(type), *found;

	if (!unit || plain->kind != TYPE_OPAQUE || !plain->name)
		return type;
	found = find_definition(unit, plain->name);
	if (!found && strcmp(unit->image, KFT_KERNEL_NAME))
		found = find_definition(kernel_of(unit), plain->name);
	return found ?: type;
}
