// SPDX-License-Identifier: GPL-2.0
#include <linux/kobject.h>

#include "attach.h"
#include "cpu.h"
#include "entry.h"
#include "errlog.h"
#include "ftrace.h"
#include "symbols.h"

DEFINE_MUTEX(kft_config_lock);
struct kft_config kft_config;
static bool stopping;

static void publish(struct kft_sites *next)
{
	struct kft_sites *before = kft_sites_live();

	rcu_assign_pointer(kft_sites, next);
	kft_entry_narrow(before, next);
	if (before != &kft_no_sites) {
		kft_wait_for_writers();
		kft_sites_free(before);
	}
}

static int rebuild(const struct kft_config *config)
{
	struct kft_sites *next = stopping ? &kft_no_sites : kft_sites_build(config);
	int err;

	lockdep_assert_held(&kft_config_lock);
	if (IS_ERR(next))
		return PTR_ERR(next);
	err = kft_entry_widen(kft_sites_live(), next);
	if (err)
		kft_sites_free(next);
	else
		publish(next);
	return err;
}

static int explain(int err, struct kft_refusal *refusal)
{
	if (err == -EBUSY)
		kft_refuse(refusal, NULL, "ftrace is switched off: sysctl kernel.ftrace_enabled=1");
	else if (err == -E2BIG)
		kft_refuse(refusal, NULL, "more than %d rules: use globs", KFT_RULES_MAX);
	else if (err == -ENODEV)
		kft_refuse(refusal, NULL, "ftrace has shut itself down after a fault: see dmesg");
	else if (err)
		kft_refuse(refusal, NULL, "cannot attach: %pe", ERR_PTR(err));
	return err;
}

int kft_attach_check(struct kft_refusal *refusal)
{
	return explain(kft_ftrace_check(), refusal);
}

int kft_attach_edit(enum kft_list list, const struct kft_rules *edits, bool replace,
		    struct kft_refusal *refusal)
{
	struct kft_config next;
	int err;

	mutex_lock(&kft_config_lock);
	next = kft_config;
	next.lists[list] = kft_rules_edit(replace ? NULL : next.lists[list], edits);
	err = PTR_ERR_OR_ZERO(next.lists[list]) ?: rebuild(&next);
	if (!err)
		swap(next, kft_config);
	mutex_unlock(&kft_config_lock);

	kft_rules_free(next.lists[list]);
	return explain(err, refusal);
}

/* Nobody is there to be told, and the module must load or go whatever happens to us. */
static void complain(const struct module *module, int err)
{
	struct kft_refusal refusal;

	if (!explain(err, &refusal))
		return;
	kft_errlog_add(module->name, NULL, &refusal);
	pr_warn("kftrace: not following module %s: %s\n", module->name, refusal.why);
}

static int module_came(struct module *module, bool coming)
{
	struct kft_image *image = kft_image_add(module, coming);

	if (IS_ERR(image))
		return PTR_ERR(image);
	return kft_config_concerns(&kft_config, image) ? rebuild(&kft_config) : 0;
}

/* Retiring sites cannot fail, so no other module is ever traced in their place. */
static int text_went(const struct kft_image *image)
{
	bool had_sites = kft_sites_forget(kft_sites_live());

	if (had_sites || (image->unloaded_ns && kft_config_concerns(&kft_config, image)))
		return rebuild(&kft_config);
	return 0;
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;
	struct kft_image *image;
	int err = 0;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	mutex_lock(&kft_config_lock);
	kft_unwind_forget();
	image = kft_image_of(module);
	if (!image) {
		if (state != MODULE_STATE_GOING)
			err = module_came(module, state == MODULE_STATE_COMING);
	} else if (state == MODULE_STATE_LIVE) {
		kft_image_init_freed(image);
		err = text_went(image);
	} else if (state == MODULE_STATE_GOING) {
		kft_image_unloaded(image);
		err = text_went(image);
		kft_images_trim();
	}
	mutex_unlock(&kft_config_lock);
	complain(module, err);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

/*
 * The list of modules is private, but sysfs has them all. One that is still
 * initialising is left to the notifier; one that is going is past caring.
 */
static struct module *get_unknown_module(void)
{
	struct kset *kset = THIS_MODULE->mkobj.kobj.kset;
	struct module *found = NULL;
	struct kobject *object;

	spin_lock(&kset->list_lock);
	list_for_each_entry(object, &kset->list, entry) {
		struct module *module = container_of(object, struct module_kobject, kobj)->mod;

		if (module && module->state == MODULE_STATE_LIVE && !kft_image_of(module) &&
		    try_module_get(module)) {
			found = module;
			break;
		}
	}
	spin_unlock(&kset->list_lock);
	return found;
}

static int add_loaded_modules(void)
{
	struct module *module;
	int err = 0;

	while (!err && (module = get_unknown_module())) {
		err = module_came(module, false);
		module_put(module);
	}
	return err;
}

static void free_config(void)
{
	unsigned int list;

	for (list = 0; list < KFT_LISTS; list++)
		kft_rules_free(kft_config.lists[list]);
	kft_symbols_exit();
	kft_images_exit();
}

int kft_attach_init(void)
{
	unsigned int list;
	int err = 0;

	for (list = 0; list < KFT_LISTS; list++) {
		kft_config.lists[list] = kft_rules_new();
		if (!kft_config.lists[list])
			err = -ENOMEM;
	}
	mutex_lock(&kft_config_lock);
	/* Our own functions have no sites, but they show in the stacks of what we call. */
	err = err ?: kft_images_init() ?: module_came(THIS_MODULE, false);
	mutex_unlock(&kft_config_lock);
	err = err ?: register_module_notifier(&module_notifier);
	if (err) {
		free_config();
		return err;
	}

	mutex_lock(&kft_config_lock);
	err = add_loaded_modules();
	mutex_unlock(&kft_config_lock);
	if (err)
		kft_attach_exit();
	return err;
}

void kft_attach_exit(void)
{
	/* First, while the notifier still keeps every hooked address alive. */
	mutex_lock(&kft_config_lock);
	stopping = true;
	publish(&kft_no_sites);
	mutex_unlock(&kft_config_lock);

	unregister_module_notifier(&module_notifier);
	kft_ftrace_exit();
	free_config();
}
