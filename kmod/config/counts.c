// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "base/headroom.h"
#include "base/lock.h"
#include "counts.h"
#include "symbols/images.h"

int kft_counts_alloc(struct kft_sites *sites)
{
	/* Round up, so that no two CPUs write to one cache line. */
	sites->counts_per_cpu = ALIGN(sites->count, SMP_CACHE_BYTES / sizeof(*sites->counts));
	if (!kft_has_headroom((u64)nr_cpu_ids * sites->counts_per_cpu * sizeof(*sites->counts)))
		return -ENOMEM;
	sites->counts = kvcalloc((size_t)nr_cpu_ids * sites->counts_per_cpu, sizeof(*sites->counts),
				 GFP_KERNEL | __GFP_NOWARN);
	return sites->counts ? 0 : -ENOMEM;
}

void kft_counts_gather(struct kft_sites *sites)
{
	struct kft_site_info *info;

	lockdep_assert_held(&kft_config_lock);
	if (!sites->counts)
		return;
	kft_for_each_site(info, sites) {
		local64_t *counts = &sites->counts[info - sites->infos];
		unsigned int cpu;
		u64 sum = 0;

		for_each_possible_cpu(cpu)
			sum += local64_read(&counts[(size_t)cpu * sites->counts_per_cpu]);
		info->symbol->calls += sum - info->gathered;
		info->gathered = sum;
		cond_resched();
	}
}

void kft_counts_show(struct seq_file *out)
{
	const struct kft_symbol *symbol;
	const struct kft_image *image;

	kft_counts_gather(kft_sites_live());
	list_for_each_entry(image, &kft_images, node) {
		kft_for_each_symbol(symbol, image) {
			if (!symbol->calls)
				continue;
			seq_printf(out, "%llu ", symbol->calls);
			kft_symbol_show(out, image, symbol);
			seq_putc(out, '\n');
		}
	}
}

void kft_counts_clear(void)
{
	struct kft_symbol *symbol;
	struct kft_image *image;

	kft_counts_gather(kft_sites_live());
	list_for_each_entry(image, &kft_images, node)
		kft_for_each_symbol(symbol, image)
			symbol->calls = 0;
}
