// SPDX-License-Identifier: GPL-2.0
#include "base/bytes.h"
#include "diagnose/follow.h"
#include "rules/link_rows.h"

static void add_name(struct bytes *list, const char *name)
{
	bytes_printf(list, "%s%s", list->size ? ", " : "", name);
}

char *follow_mechanisms(const char *handoffs, const char *how)
{
	char *copy __free(free) = xstrdup(handoffs), *rest = copy, *line;
	struct bytes list = { 0 };

	while ((line = strsep(&rest, "\n"))) {
		const char *via = strsep(&line, " ");

		if (line && !strcmp(line + strspn(line, " "), how))
			add_name(&list, via);
	}
	return (char *)list.data ?: xstrdup("");
}

static bool is_first_of_name(const struct arg_specs *specs, size_t nth)
{
	for (size_t i = 0; i < nth; i++) {
		if (!strcmp(specs->links[i]->name, specs->links[nth]->name))
			return false;
	}
	return true;
}

char *follow_missing_links(void)
{
	struct settings rows __cleanup(settings_free) = { 0 };
	struct arg_specs specs __cleanup(arg_specs_free) = { 0 };
	struct typedb *typedb = arg_specs_typedb(&specs);
	int err = links_add_standard(&specs) ?: link_rows_compile(&rows, &specs, typedb);
	struct bytes list = { 0 };

	typedb_free(typedb);
	if (err)
		return NULL;
	for (size_t i = 0; i < specs.nr_links; i++) {
		char *kind __free(free) = xasprintf("link %s", specs.links[i]->name);

		if (is_first_of_name(&specs, i) && !settings_has_extra(&rows, kind))
			add_name(&list, specs.links[i]->name);
	}
	return (char *)list.data ?: xstrdup("");
}
