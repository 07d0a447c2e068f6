// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "expr/expression.h"
#include "kmod/lib/pattern.h"
#include "trace/signatures.h"

struct typedb_signatures {
	struct signatures signatures;	/* first, so that a callback can cast to this struct */
	struct typedb *typedb;
	struct signature **made;
	size_t nr_made;
};

/* Without a build id, a module that is loaded now may not be the one that was then. */
static bool is_uncertain(const struct image *image)
{
	return !image->build_id && image->unloaded_ns != FOR_EVER;
}

static struct unit *unit_of(const struct typedb_signatures *own, const struct image *image)
{
	if (is_uncertain(image))
		return NULL;
	/* The type database may have cached a file from before this module was loaded. */
	if (!image->build_id && strcmp(image->name, KFT_KERNEL_NAME))
		typedb_refresh(own->typedb);
	return typedb_unit(own->typedb, image->name, image->build_id);
}

static const struct prototype *prototype_of(struct unit *unit, const struct symbol *symbol)
{
	const struct image *image = symbol->image;
	unsigned int nth = 0, count = 0;
	bool confuses_clones;
	size_t i;

	if (!unit || symbol->cold)
		return NULL;
	confuses_clones = unit_confuses_clones(unit);
	for (i = 0; i < image->nr_symbols; i++) {
		const struct symbol *other = &image->symbols[i];

		if (confuses_clones && other->name_size > symbol->name_size &&
		    other->name[symbol->name_size] == '.' &&
		    !memcmp(other->name, symbol->name, symbol->name_size) &&
		    clone_origin_size(other->name))
			return NULL;
		if (other->cold || other->name_size != symbol->name_size ||
		    strcmp(other->name, symbol->name))
			continue;
		nth += other->address < symbol->address;
		count++;
	}
	return unit_prototype(unit, symbol->name, nth, count);
}

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	struct typedb_signatures *own = (struct typedb_signatures *)self;
	const struct prototype *prototype = prototype_of(unit_of(own, symbol->image), symbol);
	struct signature *made = prototype ? signature_new(prototype, HOST_ARCHITECTURE) : NULL;

	if (made)
		array_add(own->made, own->nr_made, made);
	return made;
}

static const struct type *expression(struct signatures *self, const struct symbol *symbol,
				     const char *text)
{
	struct typedb_signatures *own = (struct typedb_signatures *)self;
	struct unit *unit = unit_of(own, symbol->image);
	const struct prototype *prototype = prototype_of(unit, symbol);

	if (is_uncertain(symbol->image))
		return NULL;
	/* Casts, globals and "current" need no prototype, and can do with the kernel's types. */
	return expression_type(unit ?: typedb_unit(own->typedb, KFT_KERNEL_NAME, NULL), prototype,
			       text);
}

static void release(struct signatures *self)
{
	struct typedb_signatures *own = (struct typedb_signatures *)self;

	array_free(own->made, own->nr_made, signature_free);
	free(own);
}

struct signatures *signatures_of_typedb(struct typedb *typedb)
{
	struct typedb_signatures *own = xcalloc(1, sizeof(*own));

	own->signatures = (struct signatures){ function, expression, release };
	own->typedb = typedb;
	return &own->signatures;
}
