// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/xarray.h>

#include "attach.h"
#include "recipes.h"

#define BYTES_MAX	SZ_64M	/* some 100,000 rules' worth */

static DEFINE_HASHTABLE(by_text, 10);
static DEFINE_XARRAY(by_number);
static u32 count;
static size_t bytes;

static void recipe_free(struct kft_recipe *recipe)
{
	kfree(recipe->settings.text);
	kfree(recipe->settings.values);
	kfree(recipe->settings.tests);
	kfree(recipe->layouts[0]);
	kfree(recipe->layouts[1]);
	kfree(recipe);
}

static char *describe(const struct kft_fetch_spec *settings, unsigned int first, unsigned int end)
{
	size_t room = strlen(settings->text) + (end - first) * sizeof(" \"value48\":string"), size = 0;
	char *line = kmalloc(room, GFP_KERNEL);
	unsigned int i;

	for (i = first; line && i < end; i++) {
		const struct kft_named *value = &settings->values[i];
		const char *name = settings->text + value->name.at;
		const char *quote = kft_identifier_size(name) == value->name.size ? "" : "\"";

		if (value->name.size)
			size += scnprintf(line + size, room - size, " %s%.*s%s:", quote,
					  value->name.size, name, quote);
		else
			size += scnprintf(line + size, room - size, " value%u:", i - first + 1);
		if (value->type.size)
			size += scnprintf(line + size, room - size, "%.*s", value->type.size,
					  settings->text + value->type.at);
		else
			size += scnprintf(line + size, room - size, "%s",
					  value->fetch.start.from == KFT_FROM_COMM ? "string" : "x64");
	}
	return line;
}

/* Returns a copy of no more than @size bytes, having freed @array. */
static void *shrink(void *array, size_t size)
{
	void *smaller = kmemdup(array, size, GFP_KERNEL);

	kfree(array);
	return smaller;
}

static int fill(struct kft_recipe *recipe, struct kft_parse_error *error)
{
	static const struct kft_registers registers = KFT_REGISTERS;
	struct kft_fetch_spec *settings = &recipe->settings;
	unsigned int nr_values;
	size_t size;

	settings->values = kmalloc_array(KFT_VALUES_MAX, sizeof(*settings->values), GFP_KERNEL);
	settings->tests = kmalloc_array(KFT_TESTS_MAX, sizeof(*settings->tests), GFP_KERNEL);
	if (!settings->text || !settings->values || !settings->tests)
		return -ENOMEM;
	if (kft_fetch_spec_parse(settings, &registers, error))
		return -EINVAL;

	nr_values = settings->nr_entry + settings->nr_return;
	size = sizeof(*recipe) + 2 * strlen(settings->text) +
	       nr_values * sizeof(*settings->values) +
	       settings->nr_tests * sizeof(*settings->tests);
	if (bytes + size > BYTES_MAX)
		return kft_reject(error, settings->text,
				  "settings have taken %d MiB since the load: reload the module",
				  BYTES_MAX >> 20);
	settings->values = shrink(settings->values, nr_values * sizeof(*settings->values));
	settings->tests = shrink(settings->tests, settings->nr_tests * sizeof(*settings->tests));
	if (!settings->values || !settings->tests)
		return -ENOMEM;
	if (settings->nr_entry)
		recipe->layouts[0] = describe(settings, 0, settings->nr_entry);
	if (settings->nr_return)
		recipe->layouts[1] = describe(settings, settings->nr_entry, nr_values);
	recipe->layout = 2 * (count + 1);
	if ((settings->nr_entry && !recipe->layouts[0]) ||
	    (settings->nr_return && !recipe->layouts[1]) ||
	    xa_insert(&by_number, count + 1, recipe, GFP_KERNEL))
		return -ENOMEM;
	count++;
	bytes += size;
	return 0;
}

const struct kft_recipe *kft_recipe_get(const char *text, size_t size, struct kft_parse_error *error)
{
	u32 hash = full_name_hash(NULL, text, size);
	struct kft_recipe *recipe;
	int err;

	lockdep_assert_held(&kft_config_lock);
	hash_for_each_possible(by_text, recipe, link, hash)
		if (!strncmp(recipe->settings.text, text, size) && !recipe->settings.text[size])
			return recipe;

	recipe = kzalloc(sizeof(*recipe), GFP_KERNEL);
	if (!recipe)
		return ERR_PTR(-ENOMEM);
	recipe->settings.text = kmemdup_nul(text, size, GFP_KERNEL);
	err = fill(recipe, error);
	if (err == -EINVAL)
		error->at = text + (error->at - recipe->settings.text);
	if (err) {
		recipe_free(recipe);
		return ERR_PTR(err);
	}
	hash_add(by_text, &recipe->link, hash);
	atomic_inc(&kft_names_generation);
	return recipe;
}

const char *kft_layout_fields(u32 layout)
{
	const struct kft_recipe *recipe = xa_load(&by_number, layout / 2);

	return recipe ? recipe->layouts[layout % 2] : NULL;
}

void kft_layouts_show(struct seq_file *out)
{
	const struct kft_recipe *recipe;
	unsigned long number;
	unsigned int i;

	xa_for_each(&by_number, number, recipe)
		for (i = 0; i < ARRAY_SIZE(recipe->layouts); i++)
			if (recipe->layouts[i])
				seq_printf(out, "%u%s\n", recipe->layout + i, recipe->layouts[i]);
}

void kft_recipes_exit(void)
{
	struct kft_recipe *recipe;
	unsigned long number;

	xa_for_each(&by_number, number, recipe)
		recipe_free(recipe);
	xa_destroy(&by_number);
}
