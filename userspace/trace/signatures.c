// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "kmod/lib/pattern.h"
#include "trace/signatures.h"

struct live {
	struct signatures signatures;	/* first, so that each is the other */
	struct typedb *typedb;
	struct signature **made;
	size_t nr_made;
};

static struct unit *unit_of(const struct live *live, const struct image *image)
{
	/* Without a build id, a module that is loaded now may not be the one that was then. */
	if (!image->build_id && image->unloaded_ns != FOR_EVER)
		return NULL;
	/* The catalog's answer may be a file that it chose before this module was loaded. */
	if (!image->build_id && strcmp(image->name, KFT_KERNEL_NAME))
		typedb_refresh(live->typedb);
	return typedb_unit(live->typedb, image->name, image->build_id);
}

static const struct prototype *prototype_of(struct unit *unit, const struct symbol *symbol)
{
	const struct image *image = symbol->image;
	unsigned int nth = 0, count = 0;
	bool wary;
	size_t i;

	if (!unit || symbol->cold)
		return NULL;
	wary = unit_confuses_clones(unit);
	for (i = 0; i < image->nr_symbols; i++) {
		const struct symbol *other = &image->symbols[i];

		if (wary && other->name_size > symbol->name_size &&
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
	struct live *live = (struct live *)self;
	const struct prototype *prototype = prototype_of(unit_of(live, symbol->image), symbol);
	struct signature *made = prototype ? signature_new(prototype, HOST_ARCHITECTURE) : NULL;

	if (made)
		array_add(live->made, live->nr_made, made);
	return made;
}

static const struct type *expression(struct signatures *self, const struct symbol *symbol,
				     const char *text)
{
	struct unit *unit = unit_of((struct live *)self, symbol->image);
	const struct prototype *prototype = prototype_of(unit, symbol);

	return prototype ? expression_type(unit, prototype, text) : NULL;
}

static void release(struct signatures *self)
{
	struct live *live = (struct live *)self;

	array_free(live->made, live->nr_made, signature_free);
	free(live);
}

struct signatures *signatures_of_typedb(struct typedb *typedb)
{
	struct live *live = xcalloc(1, sizeof(*live));

	live->signatures = (struct signatures){ function, expression, release };
	live->typedb = typedb;
	return &live->signatures;
}
