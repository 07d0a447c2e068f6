// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/xarray.h>

#include "fetch_progs.h"
#include "symbols/variables.h"

#define BYTES_MAX	SZ_64M	/* enough for some 100,000 rules */

static DEFINE_HASHTABLE(by_text, 10);
static DEFINE_XARRAY(by_number);
static u32 nr_progs;
static size_t total_bytes;

static void prog_free(struct kft_fetch_prog *prog)
{
	kfree(prog->spec.text);
	kfree(prog->spec.values);
	kfree(prog->spec.tests);
	kfree(prog->spec.operands);
	kfree(prog->layouts[0]);
	kfree(prog->layouts[1]);
	kfree(prog);
}

/* Returns the layout of the values from @first up to @end, as names/layouts shows it. */
static char *format_layout(const struct kft_fetch_spec *spec, unsigned int first, unsigned int end)
{
	size_t room = strlen(spec->text) + (end - first) * sizeof(" \"value48\":string"), size = 0;
	char *line = kmalloc(room, GFP_KERNEL);
	unsigned int i;

	for (i = first; line && i < end; i++) {
		const struct kft_fetch_arg *value = &spec->values[i];
		const char *name = spec->text + value->name.at;
		const char *quote = kft_identifier_size(name) == value->name.size ? "" : "\"";
		bool is_string = value->fetch.type.form == KFT_FORM_STRING;

		if (value->name.size)
			size += scnprintf(line + size, room - size, " %s%.*s%s:", quote,
					  value->name.size, name, quote);
		else
			size += scnprintf(line + size, room - size, " value%u:", i - first + 1);
		if (value->type.size)
			size += scnprintf(line + size, room - size, "%.*s", value->type.size,
					  spec->text + value->type.at);
		else
			size += scnprintf(line + size, room - size, "%s",
					  is_string ? "string" : "x64");
	}
	return line;
}

/* Returns a copy of the first @size bytes of @array, or NULL. Frees @array in either case. */
static void *shrink(void *array, size_t size)
{
	void *smaller = kmemdup(array, size, GFP_KERNEL);

	kfree(array);
	return smaller;
}

static int compile(struct kft_fetch_prog *prog, struct kft_parse_error *error)
{
	static const struct kft_registers registers = KFT_REGISTERS;
	struct kft_fetch_spec *spec = &prog->spec;
	unsigned int nr_values;
	size_t size;

	spec->values = kmalloc_array(KFT_VALUES_MAX, sizeof(*spec->values), GFP_KERNEL);
	spec->tests = kmalloc_array(KFT_TESTS_MAX, sizeof(*spec->tests), GFP_KERNEL);
	spec->operands = kmalloc_array(KFT_OPERANDS_MAX, sizeof(*spec->operands), GFP_KERNEL);
	if (!spec->text || !spec->values || !spec->tests || !spec->operands)
		return -ENOMEM;
	spec->bind_variable = kft_variables_bind;
	if (kft_fetch_spec_parse(spec, &registers, error))
		return -EINVAL;
	if (!spec->nr_operands) {
		kfree(spec->operands);
		spec->operands = NULL;
	}

	nr_values = spec->nr_entry + spec->nr_return;
	size = sizeof(*prog) + 2 * strlen(spec->text) + nr_values * sizeof(*spec->values) +
	       spec->nr_tests * sizeof(*spec->tests) +
	       (spec->operands ? KFT_OPERANDS_MAX * sizeof(*spec->operands) : 0);
	if (total_bytes + size > BYTES_MAX)
		return kft_reject(error, spec->text,
				  "settings have taken %d MiB since the load: reload the module",
				  BYTES_MAX >> 20);
	spec->values = shrink(spec->values, nr_values * sizeof(*spec->values));
	spec->tests = shrink(spec->tests, spec->nr_tests * sizeof(*spec->tests));
	if (!spec->values || !spec->tests)
		return -ENOMEM;
	if (spec->nr_entry)
		prog->layouts[0] = format_layout(spec, 0, spec->nr_entry);
	if (spec->nr_return)
		prog->layouts[1] = format_layout(spec, spec->nr_entry, nr_values);
	prog->layout = 2 * (nr_progs + 1);
	prog->of_fields = kft_fetch_is_of_fields(spec);
	if ((spec->nr_entry && !prog->layouts[0]) || (spec->nr_return && !prog->layouts[1]) ||
	    xa_insert(&by_number, nr_progs + 1, prog, GFP_KERNEL))
		return -ENOMEM;
	nr_progs++;
	total_bytes += size;
	return 0;
}

const struct kft_fetch_prog *kft_fetch_prog_get(const char *text, size_t size,
						struct kft_parse_error *error)
{
	u32 hash = full_name_hash(NULL, text, size);
	struct kft_fetch_prog *prog;
	int err;

	lockdep_assert_held(&kft_config_lock);
	hash_for_each_possible(by_text, prog, link, hash)
		if (!strncmp(prog->spec.text, text, size) && !prog->spec.text[size])
			return prog;

	prog = kzalloc(sizeof(*prog), GFP_KERNEL);
	if (!prog)
		return ERR_PTR(-ENOMEM);
	prog->spec.text = kmemdup_nul(text, size, GFP_KERNEL);
	err = compile(prog, error);
	if (err == -EINVAL)
		error->at = text + (error->at - prog->spec.text);
	if (err) {
		prog_free(prog);
		return ERR_PTR(err);
	}
	hash_add(by_text, &prog->link, hash);
	atomic_inc(&kft_names_generation);
	return prog;
}

const char *kft_layout_fields(u32 layout)
{
	const struct kft_fetch_prog *prog = xa_load(&by_number, layout / 2);

	return prog ? prog->layouts[layout % 2] : NULL;
}

void kft_layouts_show(struct seq_file *out)
{
	const struct kft_fetch_prog *prog;
	unsigned long number;
	unsigned int i;

	xa_for_each(&by_number, number, prog)
		for (i = 0; i < ARRAY_SIZE(prog->layouts); i++)
			if (prog->layouts[i])
				seq_printf(out, "%u%s\n", prog->layout + i, prog->layouts[i]);
}

void kft_fetch_progs_exit(void)
{
	struct kft_fetch_prog *prog;
	unsigned long number;

	xa_for_each(&by_number, number, prog)
		prog_free(prog);
	xa_destroy(&by_number);
}
