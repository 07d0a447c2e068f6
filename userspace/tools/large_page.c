// SPDX-License-Identifier: GPL-2.0
/*
 * large_page TEXT: prints a web page of made-up totals, for the browser's tests. It has 40,000
 * functions on 200,000 paths, and lost events. TEXT is the title, and also the name and the module
 * of the first function, which calls all the others.
 */
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "views/html.h"

#define FUNCS	40000
#define PATHS	200000

static struct func funcs[FUNCS], *all[FUNCS];
static struct edge edges[PATHS];
static struct path made[PATHS];
static struct paths paths = {
	.funcs = { all, FUNCS }, .timed = true, .losses = { .gaps = 1, .lost = 7 },
};

static void add_path(size_t index, struct path *parent)
{
	struct func *func = &funcs[index < FUNCS ? index : 1 + (index + 1) % (FUNCS - 1)];
	u64 ns = 1000 + func->index;

	made[index] = (struct path){
		.func = func, .parent = parent, .sibling = parent->children,
		.depth = parent->depth + 1, .calls = 1, .calls_within = 1, .self_ns = ns,
	};
	parent->children = &made[index];
	func->calls++;
	func->self_ns += ns;
	func->total_ns += ns;
	histogram_add(&func->durations, ns);
	if (!parent->func)
		return;
	edges[index] = (struct edge){
		.from = parent->func, .to = func, .next_caller = func->callers, .calls = 1,
		.total_ns = ns,
	};
	func->callers = &edges[index];
}

int main(int argc, char **argv)
{
	struct writer *out;
	size_t i;

	if (argc != 2) {
		complain("usage: large_page TEXT");
		return EXIT_USAGE;
	}
	for (i = 0; i < FUNCS; i++) {
		all[i] = &funcs[i];
		funcs[i].index = i;
		funcs[i].label = i ? xasprintf("func_%05zu", i) : argv[1];
	}
	funcs[0].module = argv[1];
	for (i = 0; i < PATHS; i++)
		add_path(i, !i ? &paths.root : i < FUNCS ? made : &made[i - FUNCS + 1]);
	out = writer_open(STDOUT_FILENO);
	view_page(&(struct examples){ .paths = &paths }, argv[1], out);
	return writer_close(out) ? EXIT_FAILURE : EXIT_SUCCESS;
}
