// SPDX-License-Identifier: GPL-2.0
/* This and second.c make the module that test_dwarf reads. It is compiled, and never run. */
#include "first.h"

const char module_name[] __section(".modinfo") = "name=sample_mod";

enum mood { SAD = -2, GLAD = 200 };

struct shape {
	char tag;
	unsigned int low : 3, high : 9;
	union {
		short half;
		long whole;
	};
	int grid[2][3];
	struct hidden *hidden;
	struct shape *next;
	enum mood mood;
	char rest[];
};

struct tight { char a; long b; } __packed tight;
struct roomy { long a; } __aligned(16) roomy;
struct inner { long a __aligned(16); } inner;
struct clash { int a; } first_clash;
struct pair { long a, b; };
enum { AGREED = 5, DISPUTED } first_opinion;

struct pair plain(const char *name, struct shape *shape, ...)
{
	return (struct pair){ *name, shape->tag };
}

static noinline long twin(long first)
{
	return sink(first) + 1;
}

long (*first_twin)(long) = twin;

long both_ways(int inlined, long too)
{
	return inlined + too;
}

int folded_a(int a)
{
	return sink(a, 1, 2) * sink(a, 3, 4);
}

int folded_b(int b)
{
	return sink(b, 1, 2) * sink(b, 3, 4);
}

static noinline long cloned(long unused, int fixed, struct pair pair, long c, long d, long e,
			    long f, long g, long h, long last)
{
	return sink(fixed, pair.a, pair.b, c, d, e, f, g, h, last) + 1;
}

long caller(long a, struct pair pair)
{
	return cloned(a, -7, pair, a, a, a, a, a, a, a) + both_ways(3, a);
}
