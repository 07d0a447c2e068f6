// SPDX-License-Identifier: GPL-2.0
/* A second compilation unit, whose names clash with those of first.c. */
#include "first.h"

struct hidden { int secret[5]; } hidden;
struct clash { long b, c; } second_clash;
enum { DISPUTED = 4, AGREED } second_opinion;

int declared_first[3] = { 1 };
long on_each_cpu __section(".data..percpu") = 1;
short *uses_elsewhere = &elsewhere;

static int twin(char second, int more)
{
	return second * more;
}

int (*second_twin)(char, int) = twin;
