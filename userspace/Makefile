# SPDX-License-Identifier: GPL-2.0
# make [all|static|check|fuzzers|lint|clean] [O=build directory] [CC=compiler] [SYSROOT=directory]

O ?= .
CFLAGS ?= -O2 -g
LIBS := -ldw -lelf -lbpf -lzstd -ledit -lcapstone -liberty -ltraceevent -lsqlite3 -lyajl \
	-lprotobuf-nanopb -lz -ldl -lm -pthread
# What those need in turn. Only some builds of libedit use libbsd.
STATIC_LIBS = -lelf -lz -llzma -lbz2 -ltinfo -ldl \
	$(foreach name,bsd md,$(call library,lib$(name).a))
# What static.c replaces.
WRAPPED := dlopen getpwnam_r getpwuid_r getpwuid getpwent setpwent endpwent getgrouplist

# Lowest first. A layer includes headers only of itself and of those before it.
LAYERS := base symbols types debuginfo disasm expr trace unwind file import calls control rules \
	diagnose record views monitor commands

SHARED := $(patsubst ../%,%,$(wildcard ../kmod/lib/*.c))
SOURCES := $(wildcard $(LAYERS:=/*.c))
TOOLS := $(wildcard tools/*.c)
# The library that "record --nvtx" loads into the command. It uses none of the layers.
INJECTION := $(wildcard nvtx/*.c)
LIBRARY := $(filter-out commands/main.c,$(SOURCES)) $(SHARED)
SUITES := $(wildcard tests/test_*.c)
SUPPORT := $(filter-out $(SUITES),$(wildcard tests/*.c))
FUZZ_SOURCES := $(wildcard fuzz/*.c)

# What input reaches without a kernel or an ELF file. A fuzzer takes the rest from the release.
FUZZED := $(SHARED) \
	$(wildcard $(addsuffix /*.c,base symbols types expr trace file import calls views)) \
	$(patsubst %,commands/%.c,diff errors export graph listing profile report)

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wstrict-prototypes \
	-Wundef -Wvla -Wno-unused-parameter
COMPILER = $(CC) $(if $(SYSROOT),--sysroot=$(SYSROOT))
library = $(realpath $(shell $(COMPILER) -print-file-name=$(1)))
LIBBPF_FILE := $(notdir $(call library,libbpf.so))
PREPROCESS := -D_GNU_SOURCE -DLIBBPF_FILE_VERSION='"$(LIBBPF_FILE:libbpf.so.%=%)"' -I. -I.. \
	-DSYSTEM_IOCTLS='"$(O)/.build/system-ioctls.txt"'
# Debian 13 has the headers of nanopb in a directory of their own.
PREPROCESS += -I$(SYSROOT)/usr/include/nanopb
COMPILE = $(COMPILER) -std=gnu11 $(PREPROCESS) $(CPPFLAGS) $(WARNINGS)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CC ?= clang
# The depth of the stack follows its random address, and a seed would not repeat.
FUZZ_FLAGS := -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	-fno-sanitize-coverage=stack-depth

OBJ := $(O)/.build/release
TEST_OBJ := $(O)/.build/sanitized
OBJECTS := $(patsubst %.c,$(OBJ)/%.o,commands/main.c $(LIBRARY))
TEST_OBJECTS := $(patsubst %.c,$(TEST_OBJ)/%.o,$(LIBRARY) $(SUPPORT))
TESTS := $(SUITES:%.c=$(TEST_OBJ)/%)
FUZZ_OBJ := $(O)/.build/fuzz
FUZZ_OBJECTS := $(FUZZED:%.c=$(FUZZ_OBJ)/%.o)
FUZZERS := $(patsubst %.c,$(FUZZ_OBJ)/%,$(wildcard fuzz/fuzz_*.c))

vpath kmod/%.c ..

all: $(O)/kftrace $(O)/libkftrace-nvtx.so

$(O)/kftrace: $(OBJECTS)
	$(COMPILER) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LDLIBS)

$(O)/libkftrace-nvtx.so: $(wildcard nvtx/*) ../uapi/kftrace_marker.h Makefile
	$(COMPILE) $(CFLAGS) $(LDFLAGS) -shared -fPIC -fvisibility=hidden -Wl,-z,nodelete -o $@ \
		$(INJECTION) -ldl -pthread

static: $(O)/kftrace-static $(O)/libkftrace-nvtx.so

$(O)/kftrace-static: $(OBJECTS) $(OBJ)/static.o
	$(COMPILER) $(CFLAGS) $(LDFLAGS) -static $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ \
		$(LIBS:-lyajl=-lyajl_s) $(STATIC_LIBS) $(LDLIBS)

$(TOOLS:tools/%.c=$(O)/%): $(O)/%: $(OBJ)/tools/%.o $(filter-out %/main.o,$(OBJECTS))
	$(COMPILER) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LDLIBS)

$(OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

$(TEST_OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE) -MMD -MP -c -o $@ $<

$(FUZZ_OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(FUZZ_CC) -std=gnu11 $(PREPROCESS) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

# The compiler's own list of dependencies leaves out what .incbin reads.
$(OBJ)/views/html.o $(TEST_OBJ)/views/html.o $(FUZZ_OBJ)/views/html.o: $(wildcard views/page/*)
$(OBJ)/rules/link.o $(TEST_OBJ)/rules/link.o: rules/links.txt

# The names of the system's ioctl commands are built in, since a test machine may have no compiler.
WITH_IOCTLS := $(OBJ)/control/ioctl_headers.o $(TEST_OBJ)/control/ioctl_headers.o
$(sort $(WITH_IOCTLS)): $(O)/.build/system-ioctls.txt
$(O)/.build/system-ioctls.txt: tools/ioctl-names
	@mkdir -p $(@D)
	CC='$(COMPILER)' tools/ioctl-names --system $(CPPFLAGS) >$@.new
	mv $@.new $@

$(TESTS): %: %.o $(TEST_OBJECTS)
	$(COMPILER) $(SANITIZE) -no-pie -o $@ $^ $(LIBS) $(LDLIBS) -lcmocka

# A module in two versions of DWARF, which test_dwarf finds beside itself.
$(TEST_OBJ)/tests/test_dwarf: | $(TEST_OBJ)/tests/dwarf4.ko $(TEST_OBJ)/tests/dwarf5.ko
$(TEST_OBJ)/tests/dwarf%.ko: $(wildcard tests/dwarf/*) Makefile
	@mkdir -p $(@D)
	$(COMPILER) -O2 -gdwarf-$* -fno-pie -nostdlib -r -Wl,--build-id -o $@ $(sort $(filter %.c,$^))

check: $(TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

$(FUZZ_OBJ)/library.a: $(FUZZ_OBJECTS) $(patsubst %.c,$(OBJ)/%.o,$(filter-out $(FUZZED),$(LIBRARY)))
	rm -f $@
	$(AR) qcs $@ $^

# Clang 14's sanitizers cannot start in a program that the kernel has placed too randomly.
$(FUZZERS): %: %.o $(FUZZ_OBJ)/library.a
	$(FUZZ_CC) $(FUZZ_FLAGS) -no-pie -o $@ $^ $(LIBS) $(LDLIBS)

$(FUZZ_OBJ)/fuzz/seeds: $(OBJ)/fuzz/seeds.o $(OBJ)/tests/blocks.o $(OBJ)/tests/steps.o \
		$(filter-out %/main.o,$(OBJECTS))
	@mkdir -p $(@D)
	$(COMPILER) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LDLIBS) -lcmocka

fuzzers: $(FUZZERS) $(FUZZ_OBJ)/fuzz/seeds

LINTED := static.c $(SOURCES) $(INJECTION) $(TOOLS) $(SUITES) $(SUPPORT) $(FUZZ_SOURCES) \
	$(SHARED:%=../%)

lint: lint-layers
	$(COMPILE) -Werror -fsyntax-only $(LINTED)
	cppcheck --quiet --error-exitcode=1 --inline-suppr --library=gnu --library=posix \
		--enable=warning,performance,portability $(PREPROCESS) $(LINTED)

lint-layers:
	@set -- $(LAYERS) tests; while layer=$$1; shift; [ $$# -gt 0 ]; do \
		for above; do \
			grep -rsn "#include \"$$above/" $$layer || continue; \
			echo "$$layer/ must not depend on $$above/" >&2; exit 1; \
		done; \
	done

clean:
	rm -rf $(O)/kftrace $(O)/kftrace-static $(O)/libkftrace-nvtx.so \
		$(TOOLS:tools/%.c=$(O)/%) $(O)/.build

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d) $(TESTS:=.d) $(TOOLS:%.c=$(OBJ)/%.d)
-include $(FUZZ_OBJECTS:.o=.d) $(FUZZERS:=.d) $(OBJ)/fuzz/seeds.d $(OBJ)/tests/blocks.d $(OBJ)/tests/steps.d

.PHONY: all static check fuzzers lint lint-layers clean
