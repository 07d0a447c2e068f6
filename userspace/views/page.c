// SPDX-License-Identifier: GPL-2.0
#include "views/page.h"

/* The assembler runs in userspace/, and the Makefile knows that this file depends on page/. */
asm(".pushsection .rodata\n"
	"page_html:\n"
	".incbin \"views/page/page.html\"\n"
	".byte 0\n"
	"page_style:\n"
	".incbin \"views/page/page.css\"\n"
	".byte 0\n"
	"page_script:\n"
	".incbin \"views/page/model.js\"\n"
	".incbin \"views/page/table.js\"\n"
	".incbin \"views/page/flame.js\"\n"
	".incbin \"views/page/main.js\"\n"
	".byte 0\n"
	".globl page_html, page_style, page_script\n"
	".popsection");
