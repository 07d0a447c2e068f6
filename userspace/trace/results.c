// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "trace/event.h"
#include "trace/metadata.h"
#include "trace/results.h"
#include "trace/value.h"

#define AWAITED_BITS	9
#define CALLEES_MAX	4

/*
 * The latest results in the range of errnos at one depth of one track, which wait for the return of
 * their caller. The table has a fixed size, and a collision only loses some evidence.
 */
struct awaited {
	u64 place;
	unsigned int count;
	struct callee {
		struct func_results *func;
		u64 ns;
		u32 result;
	} callees[CALLEES_MAX];
};

static bool is_stray(u64 number)
{
	/* Linux has these for the sake of other systems, and few drivers borrow one. */
	if ((number >= ENOMSG && number <= EBFONT) || (number >= ENOTUNIQ && number <= ELIBEXEC))
		return true;
	return number > ERRNO_MAX || !errno_name((int)number);
}

/* Returns whether @seen has changed enough to judge the function again. */
static inline bool see(struct seen *seen, s64 number)
{
	u64 flags = seen->flags, bits = seen->negative_bits, bit = 1ULL << -(u64)number % 64;

	if (number >= 0) {
		seen->flags |= number > 1 ? SEEN_MORE : number ? SEEN_ONE : 0;
		return seen->flags != flags;
	}
	seen->flags |= number == -1 ? SEEN_MINUS_ONE : SEEN_LESS;
	seen->negative_bits |= bit;
	if (is_stray(-(u64)number)) {
		seen->stray_bits |= bit;
		seen->strays++;
	}
	seen->negatives++;
	return seen->flags != flags || seen->negative_bits != bits ||
	       !(seen->negatives & (seen->negatives - 1));
}

static struct awaited *awaited_at(const struct results *results, u64 place)
{
	return &results->awaited[place * 0x9e3779b97f4a7c15ULL >> (64 - AWAITED_BITS)];
}

static bool add_relay(struct func_results *func, u64 caller)
{
	for (size_t i = 0; i < func->nr_relays; i++) {
		if (func->relays[i] == caller)
			return false;
	}
	if (func->nr_relays == RELAYS_MAX)
		return false;
	array_add(func->relays, func->nr_relays, caller);
	return true;
}

/* Notes what the call that ends with @exit did with the results of its callees. */
static void settle_callees(struct results *results, const struct kft_event *exit, u64 place)
{
	struct awaited *awaited = awaited_at(results, place);

	while (awaited->place == place && awaited->count) {
		const struct callee *callee = &awaited->callees[--awaited->count];

		/* The true caller's return may be lost, or in a block that has not come yet. */
		if (exit->ns - callee->ns > exit->duration_ns)
			continue;
		if (callee->result == (u32)exit->retval) {
			results->version += add_relay(callee->func, exit->func);
		} else {
			results->version += !callee->func->dropped;
			callee->func->dropped = true;
		}
	}
}

static void await_caller(struct results *results, struct func_results *func,
			 const struct kft_event *exit, u64 place)
{
	struct awaited *awaited;
	unsigned int i = 0;

	if (!results->awaited)
		results->awaited = xcalloc(1 << AWAITED_BITS, sizeof(*results->awaited));
	awaited = awaited_at(results, place);
	if (awaited->place != place)
		*awaited = (struct awaited){ .place = place };
	while (i < MIN(awaited->count, CALLEES_MAX - 1) && awaited->callees[i].func != func)
		i++;
	awaited->callees[i] = (struct callee){ func, exit->ns, (u32)exit->retval };
	awaited->count = MAX(awaited->count, i + 1);
}

static struct func_results *add_func(struct results *results, u64 address, u64 ns)
{
	struct func_results *func = xcalloc(1, sizeof(*func));

	*func = (struct func_results){ .func = address, .first_ns = ns, .last_ns = ns };
	map_put(&results->funcs, address, func);
	return func;
}

void results_add_exit(struct results *results, const struct kft_event *exit)
{
	struct func_results *func = map_get(&results->funcs, exit->func) ?:
				    add_func(results, exit->func, exit->ns);
	u64 place = event_track(exit) << 17 | exit->depth;
	bool in_range = (u32)exit->retval >= (u32)-ERRNO_MAX;
	bool changed = false;

	/* Most results are the same as the last, and add nothing. */
	if (in_range || exit->retval != func->last) {
		func->last = exit->retval;
		changed = see(&func->as_int, (s32)exit->retval);
		changed |= see(&func->as_long, (s64)exit->retval);
	}
	func->first_ns = MIN(func->first_ns, exit->ns);
	func->last_ns = MAX(func->last_ns, exit->ns);
	if (results->awaited)
		settle_callees(results, exit, place + 1);
	if (in_range) {
		func->in_range = true;
		await_caller(results, func, exit, place);
	}
	results->version += changed && func->in_range;
}

static void store_seen(struct bytes *text, const struct seen *seen)
{
	bytes_printf(text, " %llx %llx %llx %llx %llx", seen->flags, seen->negatives, seen->strays,
		     seen->negative_bits, seen->stray_bits);
}

void results_store(const struct results *results, struct bytes *trailer)
{
	struct bytes text __cleanup(bytes_free) = { 0 };

	for (size_t i = 0; i < results->funcs.size; i++) {
		const struct func_results *func = results->funcs.slots[i].value;

		if (!func || !func->in_range)
			continue;
		bytes_printf(&text, "%llx %llx %llx %x", func->func, func->first_ns, func->last_ns,
			     func->dropped);
		store_seen(&text, &func->as_int);
		store_seen(&text, &func->as_long);
		for (size_t j = 0; j < func->nr_relays; j++)
			bytes_printf(&text, " %llx", func->relays[j]);
		bytes_printf(&text, "\n");
	}
	metadata_add(trailer, METADATA_RESULTS, text.size ? (const char *)text.data : "");
}

static bool load_line(struct results *results, char *line)
{
	enum { FUNC, FIRST, LAST, DROPPED, AS_INT, AS_LONG = AS_INT + 5, RELAYS = AS_LONG + 5 };
	u64 words[RELAYS + RELAYS_MAX];
	struct func_results *func;
	size_t count;

	for (count = 0; line && count < ARRAY_SIZE(words); count++) {
		if (!parse_number(strsep(&line, " "), 16, &words[count]))
			return false;
	}
	if (count < RELAYS || map_get(&results->funcs, words[FUNC]))
		return false;
	func = add_func(results, words[FUNC], words[FIRST]);
	func->last_ns = words[LAST];
	func->in_range = true;
	func->dropped = words[DROPPED];
	memcpy(&func->as_int, &words[AS_INT], sizeof(func->as_int));
	memcpy(&func->as_long, &words[AS_LONG], sizeof(func->as_long));
	for (size_t i = RELAYS; i < count; i++)
		add_relay(func, words[i]);
	return true;
}

void results_load(struct results *results, const struct bytes *trailer)
{
	char *text __free(free) = NULL;
	const char *stored = metadata_get(trailer, METADATA_RESULTS);

	if (!stored)
		return;
	text = xstrdup(stored);
	for (char *rest = text; rest && *rest;) {
		if (!load_line(results, strsep(&rest, "\n"))) {
			results_free(results);
			return;
		}
	}
	results->complete = true;
}

static void free_func(void *value)
{
	struct func_results *func = value;

	free(func->relays);
	free(func);
}

void results_free(struct results *results)
{
	map_clear(&results->funcs, free_func);
	free(results->awaited);
	*results = (struct results){ 0 };
}
