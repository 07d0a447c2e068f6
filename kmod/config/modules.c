// SPDX-License-Identifier: GPL-2.0
#include <linux/kobject.h>
#include <linux/module.h>

#include "attach.h"
#include "errlog.h"
#include "hooks/stub.h"
#include "hooks/watch.h"
#include "modules.h"
#include "resolve.h"
#include "site_table.h"
#include "symbols/variables.h"

atomic_t kft_modules_not_followed;

/* Disarms the watches on a module that is going, since another may be loaded at its addresses. */
static void disarm_watches(const struct kft_image *image)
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

static int add_module(struct module *module, bool coming, struct kft_parse_error *error)
{
	struct kft_image *image = kft_image_add(module, coming);

	if (IS_ERR(image)) {
		kft_reject(error, NULL, "cannot attach: %pe", image);
		return PTR_ERR(image);
	}
	kft_variables_update(image);
	return kft_config_matches_image(&kft_config, image) ? kft_attach_refresh(error) : 0;
}

/*
 * Called when a module's init text, or all of it, is about to be freed. Its sites are retired
 * first, which cannot fail. So even if the refresh fails, code that is later loaded at the same
 * addresses is never traced by mistake.
 */
static int handle_freed_text(const struct kft_image *image, struct kft_parse_error *error)
{
	bool had_sites = kft_sites_retire_unloaded(kft_sites_live());

	if (had_sites || (image->unloaded_ns && kft_config_matches_image(&kft_config, image)))
		return kft_attach_refresh(error);
	kft_attach_retry();
	return 0;
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;
	struct kft_parse_error error;
	struct kft_image *image;
	int err = 0;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	mutex_lock(&kft_config_lock);
	kft_unwind_flush_cache();
	image = kft_image_of(module);
	if (!image) {
		if (state != MODULE_STATE_GOING)
			err = add_module(module, state == MODULE_STATE_COMING, &error);
	} else if (state == MODULE_STATE_LIVE) {
		kft_image_init_freed(image);
		err = handle_freed_text(image, &error);
	} else if (state == MODULE_STATE_GOING) {
		disarm_watches(image);
		kft_image_unloaded(image);
		kft_variables_update(image);
		err = handle_freed_text(image, &error);
		kft_images_trim();
	}
	if (state == MODULE_STATE_LIVE && kft_stub_connect())
		err = kft_attach_refresh(&error);
	mutex_unlock(&kft_config_lock);
	/* The error cannot be returned: the module must load or unload regardless. */
	if (err) {
		atomic_inc(&kft_modules_not_followed);
		kft_errlog_add(module->name, NULL, &error);
		pr_warn("kftrace: not following module %s: %s\n", module->name, error.why);
	}
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_module };

/*
 * Returns a reference to a live module that has no image yet, or NULL. The kernel's list of
 * modules is private, but sysfs has them all. A module that is still initialising is left to
 * the notifier, and one that is going needs no image.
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
		err = add_module(module, false, error);
		module_put(module);
	}
	return err;
}

int kft_modules_init(void)
{
	struct kft_parse_error error;
	int err;

	mutex_lock(&kft_config_lock);
	/* kftrace's own functions cannot be traced, but stacks need their names. */
	err = add_module(THIS_MODULE, false, &error);
	mutex_unlock(&kft_config_lock);
	err = err ?: register_module_notifier(&notifier);
	mutex_lock(&kft_config_lock);
	kft_stub_connect();
	err = err ?: add_loaded_modules(&error);
	mutex_unlock(&kft_config_lock);
	if (err)
		kft_modules_exit();
	return err;
}

void kft_modules_exit(void)
{
	/* Unhook first, while the notifier still keeps hooked code from being freed unnoticed. */
	kft_attach_stop();
	unregister_module_notifier(&notifier);
	kft_stub_disconnect();
}
