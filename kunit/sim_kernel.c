// SPDX-License-Identifier: GPL-2.0
/*
 * The functions of the simulated kernel that sim.h describes, and the tracer's settings for it.
 * The stand-ins for parts of the module are here too.
 */
#include <linux/stringhash.h>

#include "sim.h"

#include "arch/jit.h"
#include "arch/nofault.h"
#include "config/counts.h"
#include "config/filtered.h"
#include "config/resolve.h"
#include "config/site_table.h"
#include "config/task_rules.h"
#include "hooks/stub.h"
#include "probe/call_limit.h"

#define KERNEL_FUNCS	16
#define SITE_OFFSET	4

struct sim sim;

static struct kft_symbol symbols[SIM_FUNCS];
static char names[SIM_FUNCS][2];
static struct kft_image images[2];

/* Stand-ins for symbols/. */

LIST_HEAD(kft_images);

struct kft_image *kft_loaded_image_after(const struct list_head *node)
{
	return node == &images[0].node ? &images[1] : NULL;
}

struct kft_symbol *kft_symbol_named(const struct kft_image *image, const char *name, size_t size)
{
	return NULL;
}

int kft_symbol_site(struct kft_symbol *symbol)
{
	return SITE_OFFSET;
}

/* The rules rely on a clone's name having the same hash as the original's. */
u32 kft_name_hash(const char *name)
{
	return full_name_hash(NULL, name, kft_base_length(name));
}

/* Stands in for config/resolve.c. match_symbols() has already done its work. */
int kft_resolve(const struct kft_config *config)
{
	return 0;
}

void kft_resolve_links(const struct kft_rules *filter, struct kft_sites *sites)
{
}

/* The settings. */

static const struct kft_fetch_prog *parse_spec(struct kunit *test, const char *text)
{
	static const struct kft_registers registers = KFT_REGISTERS;
	struct kft_parse_error error = {};
	struct {
		struct kft_fetch_prog prog;
		struct kft_spec_room room;
	} *parsed = kunit_kzalloc(test, sizeof(*parsed), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, parsed);
	parsed->prog.spec = kft_fetch_spec_in(&parsed->room, text);
	parsed->prog.layout = SIM_LAYOUT;
	KUNIT_ASSERT_EQ_MSG(test, kft_fetch_spec_parse(&parsed->prog.spec, &registers, &error), 0,
			    "'%s': %s", text, error.why);
	parsed->prog.of_fields = kft_fetch_is_of_fields(&parsed->prog.spec);
	sim.spec = &parsed->prog.spec;
	return &parsed->prog;
}

static void match_list(const char *funcs, u16 matches)
{
	while (funcs && *funcs)
		symbols[*funcs++ - 'a'].matches |= matches;
}

static void match_symbols(struct kunit *test, const struct sim_config *config)
{
	unsigned int i;

	for (i = 0; i < SIM_FUNCS; i++)
		symbols[i].matches = 0;
	match_list(config->filter, BIT(KFT_FILTER) | KFT_MATCH_NAMED);
	match_list(config->roots, BIT(KFT_ROOTS) | KFT_MATCH_NAMED);
	match_list(config->no_return, KFT_MATCH_NO_RETURN);
	match_list(config->irq_entry, KFT_MATCH_IRQ_ENTRY);
	symbols[0].progs[0] = config->spec ? parse_spec(test, config->spec) : NULL;
}

static void set_options(const struct sim_config *config)
{
	assign_bit(KFT_SLOW_STACK, &kft_live.slow_flags, config->stack);
	assign_bit(KFT_SLOW_COUNT, &kft_live.slow_flags, config->count);
	kft_live.max_depth = config->max_depth;
	kft_call_limit_set(config->max_calls);
}

/* This follows config/attach.c. No probe runs meanwhile, so the old table can be freed at once. */
static int swap_table(const struct kft_config *config)
{
	struct kft_sites *next = kft_sites_build(config), *before = kft_sites_live();

	if (IS_ERR(next))
		return PTR_ERR(next);
	if (next->scoped && !before->scoped && kft_scopes_alloc(0)) {
		kft_sites_free(next);
		return -ENOMEM;
	}
	rcu_assign_pointer(kft_sites, next);
	kft_fast_paths_reset();
	if (before->scoped && !next->scoped) {
		sim.kretprobe++;
		kft_scopes_free();
	}
	kft_sites_free(before);
	kft_stub_expect(next->wraps);
	return 0;
}

void sim_set_config(struct kunit *test, const struct sim_config *config)
{
	/* Of a list of rules, the site table needs to know only whether it is empty. */
	static struct kft_rules some = { .count = 1, .extras = LIST_HEAD_INIT(some.extras) };
	static struct kft_rules none = { .extras = LIST_HEAD_INIT(none.extras) };
	struct kft_config real = {
		.lists[KFT_FILTER] = config->filter ? &some : &none,
		.lists[KFT_ROOTS] = config->roots ? &some : &none,
		.graph = config->graph,
		.args = !config->no_args,
		.count = config->count,
		.wrap = !config->no_wrap && !config->stack,
	};
	int err;

	match_symbols(test, config);
	mutex_lock(&kft_config_lock);
	err = swap_table(&real);
	mutex_unlock(&kft_config_lock);
	KUNIT_ASSERT_EQ(test, err, 0);
	set_options(config);
	if (config->own_task)
		sim_set_tasks(test, "tid %d", current->pid);
}

/* This follows config/tasks.c. */
static void swap_tasks(struct kft_tasks *next)
{
	kft_tasks_free(rcu_replace_pointer(kft_live_tasks, next, true));
	assign_bit(KFT_SLOW_TASKS, &kft_live.slow_flags, next);
	kft_fast_paths_reset();
	kft_forget_filtered_task(NULL);
}

struct kft_tasks *sim_set_tasks(struct kunit *test, const char *format, ...)
{
	struct kft_tasks *tasks = kft_tasks_new();
	struct kft_parse_error error = {};
	char text[96], *rest = text;
	static u64 serial;
	va_list args;

	KUNIT_ASSERT_NOT_NULL(test, tasks);
	tasks->serial = ++serial;
	swap_tasks(tasks);
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	while (rest)
		KUNIT_ASSERT_EQ_MSG(test, kft_tasks_parse(tasks, strsep(&rest, "\n"), &error), 0,
				    "%s", error.why);
	return tasks;
}

/* This follows hooks/returns.c. */
void sim_end_task(void)
{
	preempt_disable();
	kft_stub_abandon(kft_own_stub_frames());
	preempt_enable();
	kft_scopes_release(current);
}

/* What a test can ask. */

unsigned long sim_address(char func)
{
	return KFT_TEXT_BASE - (func == 'z' ? BIT(40) : 0x100000) + 0x100 * (func - 'a');
}

struct kft_site_info *sim_site(char func)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_find(sites, sim_address(func) + SITE_OFFSET);

	return site ? kft_info_of(sites, site) : NULL;
}

u64 sim_filtered(char func, enum kft_filtered_by reason)
{
	return raw_cpu_ptr(sim_site(func)->site->filtered)->calls[reason];
}

u64 sim_counted(char func)
{
	mutex_lock(&kft_config_lock);
	kft_counts_gather(kft_sites_live());
	mutex_unlock(&kft_config_lock);
	return symbols[func - 'a'].calls;
}

static void make_images(void)
{
	unsigned int i;

	for (i = 0; i < SIM_FUNCS; i++) {
		names[i][0] = 'a' + i;
		symbols[i] = (struct kft_symbol){ .address = sim_address('a' + i), .name = 2 * i };
	}
	INIT_LIST_HEAD(&kft_images);
	for (i = 0; i < ARRAY_SIZE(images); i++) {
		images[i].id = i;
		images[i].names = (char *)names;
		images[i].symbols = symbols + i * KERNEL_FUNCS;
		images[i].count = i ? SIM_FUNCS - KERNEL_FUNCS : KERNEL_FUNCS;
		list_add_tail(&images[i].node, &kft_images);
	}
}

int sim_init(struct kunit *test)
{
	unsigned int i;

	memset(&sim, 0, sizeof(sim));
	sim.caller = sim_address('x');
	memset16(sim.frame_sizes, SIM_FRAME_SIZE, SIM_FUNCS);
	for (i = 0; i < KFT_ARG_REGS; i++)
		sim.regs[kft_arg_reg(i)] = SIM_ARG(i);
	make_images();
	kft_text_pages_set(sim_address('a'), sim_address('y') - sim_address('a'), true);
	trace_start(test);
	kft_fast_paths_reset();
	DO_ONCE_LITE(kft_nofault_init);
	kft_trampolines[0] = SIM_TRAMPOLINE;
	sim_load_stub();
	atomic_long_set(&kft_returns_missed, 0);
	return 0;
}

void sim_exit(struct kunit *test)
{
	/* An assertion may have ended the test in the middle of a script. */
	sim_task_stack = NULL;
	sim_configure(test);
	swap_tasks(NULL);
	kft_filtered_clear();
	kft_stub_disconnect();
	kft_live.slow_flags = 0;
	kft_trampolines[0] = 0;
	kft_stub_entry = 0;
	kft_stub_return = 0;
}
