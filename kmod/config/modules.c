// SPDX-License-Identifier: GPL-2.0
#include <linux/kobject.h>
#include <linux/module.h>

#include "attach.h"
#include "errlog.h"
#include "hooks/watch.h"
#include "modules.h"
#include "resolve.h"
#include "site_table.h"

atomic_t kft_modules_not_followed;

/* Another module may come to these addresses. */
static void drop_watches(const struct kft_image *image)
{
	unsigned int i;

	for (i = 0; kft_config.triggers && i < kft_config.triggers->count; i++) {
		struct kft_trigger *trigger = kft_config.triggers->all[i];

		if (trigger->image != image->id || !trigger->length)
			continue;
		kft_watch_disarm(trigger);
		kft_wait_for_writers();
		trigger->length = 0;
		pr_info("kftrace: %s has gone, and with it '%s'\n", image->name, trigger->text);
	}
}

static int module_came(struct module *module, bool coming, struct kft_parse_error *error)
{
	struct kft_image *image = kft_image_add(module, coming);

	if (IS_ERR(image)) {
		kft_reject(error, NULL, "cannot attach: %pe", image);
		return PTR_ERR(image);
	}
	return kft_config_concerns(&kft_config, image) ? kft_attach_refresh(error) : 0;
}

/* Retiring sites cannot fail, so no other module is ever traced in their place. */
static int text_went(const struct kft_image *image, struct kft_parse_error *error)
{
	bool had_sites = kft_sites_retire_unloaded(kft_sites_live());

	if (had_sites || (image->unloaded_ns && kft_config_concerns(&kft_config, image)))
		return kft_attach_refresh(error);
	kft_attach_catch_up();
	return 0;
}

static int on_module(struct module *module, unsigned long state)
{
	struct kft_parse_error error;
	struct kft_image *image;
	int err = 0;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	mutex_lock(&kft_config_lock);
	kft_unwind_forget();
	image = kft_image_of(module);
	if (!image) {
		if (state != MODULE_STATE_GOING)
			err = module_came(module, state == MODULE_STATE_COMING, &error);
	} else if (state == MODULE_STATE_LIVE) {
		kft_image_init_freed(image);
		err = text_went(image, &error);
	} else if (state == MODULE_STATE_GOING) {
		drop_watches(image);
		kft_image_unloaded(image);
		err = text_went(image, &error);
		kft_images_trim();
	}
	mutex_unlock(&kft_config_lock);
	/* Nobody is there to be told, and the module must load or go whatever happens to us. */
	if (err) {
		atomic_inc(&kft_modules_not_followed);
		kft_errlog_add(module->name, NULL, &error);
		pr_warn("kftrace: not following module %s: %s\n", module->name, error.why);
	}
	return NOTIFY_DONE;
}

static int on_module_coming(struct notifier_block *block, unsigned long state, void *module)
{
	return state == MODULE_STATE_COMING ? on_module(module, state) : NOTIFY_DONE;
}

static int on_module_later(struct notifier_block *block, unsigned long state, void *module)
{
	return state != MODULE_STATE_COMING ? on_module(module, state) : NOTIFY_DONE;
}

/* After kprobes has learnt what it must shun in a module, and before it kills our probes. */
static struct notifier_block coming_notifier = {
	.notifier_call = on_module_coming,
	.priority = -1
};
static struct notifier_block later_notifier = { .notifier_call = on_module_later, .priority = 1 };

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

static int add_loaded_modules(struct kft_parse_error *error)
{
	struct module *module;
	int err = 0;

	while (!err && (module = get_unknown_module())) {
		err = module_came(module, false, error);
		module_put(module);
	}
	return err;
}

int kft_modules_init(void)
{
	struct kft_parse_error error;
	int err;

	mutex_lock(&kft_config_lock);
	/* Our own functions have no sites, but they show in the stacks of what we call. */
	err = module_came(THIS_MODULE, false, &error);
	mutex_unlock(&kft_config_lock);
	err = err ?: register_module_notifier(&later_notifier) ?:
	      register_module_notifier(&coming_notifier);
	mutex_lock(&kft_config_lock);
	err = err ?: add_loaded_modules(&error);
	mutex_unlock(&kft_config_lock);
	if (err)
		kft_modules_exit();
	return err;
}

void kft_modules_exit(void)
{
	/* First, while the notifiers still keep every hooked address alive. */
	kft_attach_stop();
	unregister_module_notifier(&coming_notifier);
	unregister_module_notifier(&later_notifier);
}
