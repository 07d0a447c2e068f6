# SPDX-License-Identifier: GPL-2.0
# Builds each $(SRC)/NAME.c into the current directory, for the guest.

PROGRAMS := $(basename $(notdir $(wildcard $(SRC)/*.c)))
CFLAGS := -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -pthread -I$(TOP)

install: $(PROGRAMS)
	$(if $^,cp $^ $(DESTDIR))

$(PROGRAMS): %: $(SRC)/%.c $(MAKEFILE_LIST)
	$(CC) $(addprefix --sysroot=,$(SYSROOT)) $(CFLAGS) -MMD -MP -o $@ $<

.PHONY: install
-include $(PROGRAMS:=.d)
