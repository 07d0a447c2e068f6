// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "base/lock.h"
#include "variables.h"

#define VARIABLES_MAX	1024

/* It stays until kftrace is unloaded, as the fetch programs that point to it do. */
struct binding {
	struct list_head node;
	unsigned long address;	/* 0 unless the module is loaded and has one such variable */
	const char *name;	/* in @module, after its terminator */
	char module[];
};

static LIST_HEAD(bindings);

/* Returns how many variables and functions of @image have the name. */
static unsigned int locate(struct binding *binding, const struct kft_image *image)
{
	struct kft_variable variable = { .name = binding->name };
	const struct kft_symbol *function = NULL;

	if (image->module) {
		kft_variable_find(image, &variable);
		while ((function = kft_symbol_relative(image, binding->name, function))) {
			if (strcmp(kft_symbol_name(image, function), binding->name))
				continue;
			variable.address = function->address;
			variable.count++;
		}
	}
	/* Fetches read it without a lock. They cannot fault, so a stale address does no harm. */
	WRITE_ONCE(binding->address, variable.count == 1 ? variable.address : 0);
	return variable.count;
}

static bool is_in(const struct binding *binding, const struct kft_image *image)
{
	return kft_module_matches(binding->module, image->name);
}

void kft_variables_update(const struct kft_image *image)
{
	struct binding *binding;

	lockdep_assert_held(&kft_config_lock);
	list_for_each_entry(binding, &bindings, node) {
		if (is_in(binding, image) && locate(binding, image) != 1 && image->module)
			pr_warn("kftrace: %s has no symbol '%s', or several; it reads as a fault\n",
				image->name, binding->name);
	}
}

static int check_binding(struct binding *binding, const char *at, struct kft_parse_error *error)
{
	struct kft_image *image;

	if (kft_is_glob(binding->module) || !strcmp(binding->module, KFT_KERNEL_NAME))
		return kft_reject(error, at,
				  "expected one module; for the kernel, use the address in /proc/kallsyms");
	kft_for_each_loaded_image(image) {
		unsigned int count = is_in(binding, image) ? locate(binding, image) : 1;

		if (count != 1)
			return kft_reject(error, at, "%s has %u symbols called '%.60s'%s",
					  image->name, count, binding->name,
					  count || IS_ENABLED(CONFIG_KALLSYMS_ALL) ? "" :
					  "; variables need CONFIG_KALLSYMS_ALL");
	}
	return 0;
}

int kft_variables_bind(struct kft_word *word, const char *name, size_t size,
		       struct kft_parse_error *error)
{
	struct binding *binding = kzalloc(struct_size(binding, module, size + 1), GFP_KERNEL), *old;
	unsigned int count = 0;
	char *rest;
	int err;

	lockdep_assert_held(&kft_config_lock);
	if (!binding)
		return kft_reject(error, name, "out of memory");
	rest = memcpy(binding->module, name, size);
	strsep(&rest, ":");
	binding->name = rest;
	list_for_each_entry(old, &bindings, node) {
		count++;
		if (!strcmp(old->module, binding->module) && !strcmp(old->name, binding->name)) {
			word->variable = &old->address;
			kfree(binding);
			return check_binding(old, name, error);
		}
	}
	err = count < VARIABLES_MAX ? check_binding(binding, name, error) :
	      kft_reject(error, name, "rules have named %d variables since the load: reload the module",
			 VARIABLES_MAX);
	if (err) {
		kfree(binding);
		return err;
	}
	list_add(&binding->node, &bindings);
	word->variable = &binding->address;
	return 0;
}

void kft_variables_exit(void)
{
	struct binding *binding, *next;

	list_for_each_entry_safe(binding, next, &bindings, node)
		kfree(binding);
}
