# Everything is built into $(BUILD), laid out as it installs. See README.md for the targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
MPICC ?= mpicc
PKG_CONFIG ?= pkg-config

# pkg-config module, oldest version, Debian's package, RHEL's package
LIBRARIES := sqlite3:3.26:libsqlite3-dev:sqlite-devel \
             jansson:2.9:libjansson-dev:jansson-devel \
             glib-2.0:2.56:libglib2.0-dev:glib2-devel \
             yaml-0.1:0.1.7:libyaml-dev:libyaml-devel \
             libpcre2-8:10.32:libpcre2-dev:pcre2-devel
MODULES := $(foreach library,$(LIBRARIES),$(firstword $(subst :, ,$(library))))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wwrite-strings -Wno-overlength-strings $(WERROR)
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -I. $(WARNINGS)
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(MODULES) 2>/dev/null)) \
                 -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 \
                 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 -DCAMPAIGN_VERSION='"$(VERSION)"'
LIBS := $(shell $(PKG_CONFIG) --libs $(MODULES) 2>/dev/null) -lm -pthread

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
CORE_OBJECTS := $(call objects,scheduler/plan/*.c scheduler/control/*.c scheduler/backends/*.c \
                               scheduler/report/*.c db/*/*.c templates/*.c) $(BUILD)/obj/builtins.o
COMMAND_OBJECTS := $(call objects,cmd/*.c)
WORKER_OBJECTS := $(call objects,scheduler/worker/*.c)
UNIT_OBJECTS := $(call objects,tests/unit/*.c tests/fleet/fleet.c tests/noise/trials.c \
                               tests/settling/settling.c)
FUZZ_OBJECTS := $(call objects,tests/fuzz/*.c tests/fuzz/targets/*.c)
FUZZERS := $(addprefix $(BUILD)/fuzzers/,$(notdir $(wildcard tests/fuzz/seeds/*)))
BUILTINS := $(sort $(wildcard templates/*/* db/store/migrations/*.sql))
KERNEL_NAMES := $(filter-out common,$(basename $(notdir $(wildcard kernels/*))))
KERNELS := $(addprefix $(BUILD)/libexec/campaign/,$(KERNEL_NAMES))

# io-load does without these where they are missing, and refuses the options that need them.
found = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null && echo $(1))
IO_MODULES := $(call found,liburing) $(call found,numa)
IO_FLAGS := $(if $(filter liburing,$(IO_MODULES)),-DHAVE_LIBURING) \
            $(if $(filter numa,$(IO_MODULES)),-DHAVE_LIBNUMA)

.PHONY: all kernels libraries unit-tests fuzzers demo test chaos fuzz bench lint tidy cluster-shell clean
.DELETE_ON_ERROR:

all: $(BUILD)/bin/campaign $(BUILD)/libexec/campaign/campaign-worker kernels

ifneq ($(shell command -v $(firstword $(MPICC))),)
kernels: $(KERNELS)
else
kernels:
	@echo "No $(MPICC) here, so the MPI kernels were left out. For them, load or install Open MPI" \
	    "(Debian: libopenmpi-dev; RHEL: openmpi-devel) and run make again." >&2
endif

-include share.mk

libraries:
	@command -v $(PKG_CONFIG) >/dev/null || \
	    { echo "pkg-config is missing (Debian: pkg-config; RHEL: pkgconf-pkg-config)" >&2; exit 1; }
	@missing=0; for library in $(LIBRARIES); do \
	    IFS=:; set -- $$library; IFS=' '; \
	    $(PKG_CONFIG) --atleast-version=$$2 $$1 || \
	        { echo "The library $$1, $$2 or later, is missing (Debian: $$3; RHEL: $$4)" >&2; missing=1; }; \
	done; exit $$missing

$(BUILD)/obj/scheduler/worker/%.o: LIBRARY_FLAGS :=
$(BUILD)/obj/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(BASE_FLAGS) $(LIBRARY_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/builtins.o: templates/embed.sh templates/builtin.h $(BUILTINS) | libraries
	@mkdir -p $(@D)
	@bash templates/embed.sh $(BUILTINS) >$(@:.o=.c)
	@$(CC) $(BASE_FLAGS) $(CFLAGS) -c $(@:.o=.c) -o $@

$(BUILD)/bin/campaign: $(COMMAND_OBJECTS) $(CORE_OBJECTS)
$(BUILD)/libexec/campaign/campaign-worker: $(WORKER_OBJECTS)
$(BUILD)/libexec/campaign/campaign-worker: LIBS :=
$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(CORE_OBJECTS) $(BUILD)/obj/scheduler/worker/block.o
$(BUILD)/unit-tests: LIBS += -lcmocka
$(BUILD)/simulate-fleet: $(call objects,tests/fleet/*.c) $(CORE_OBJECTS)
$(BUILD)/simulate-noise: $(call objects,tests/noise/*.c) $(CORE_OBJECTS)
$(BUILD)/simulate-settling: $(call objects,tests/settling/*.c) $(CORE_OBJECTS)
# Without libFuzzer, a target only replays the files that it is given.
FUZZ_MAIN ?= $(BUILD)/obj/tests/fuzz/replay.o
$(FUZZERS): $(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/targets/%.o $(BUILD)/obj/tests/fuzz/fuzz.o \
                                $(FUZZ_MAIN) $(CORE_OBJECTS)
$(FUZZERS): LIBS += -Wl,--wrap=input_file_read,--wrap=forest_count
$(BUILD)/fuzzers/block: $(BUILD)/obj/scheduler/worker/block.o
$(BUILD)/fuzzers/journal: $(call objects,tests/fuzz/*_journal.c)
$(BUILD)/bin/campaign $(BUILD)/libexec/campaign/campaign-worker $(BUILD)/unit-tests $(BUILD)/simulate-fleet \
$(BUILD)/simulate-noise $(BUILD)/simulate-settling $(FUZZERS):
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/libexec/campaign/io-load: KERNEL_FLAGS := -pthread $(IO_FLAGS) \
    $(shell $(PKG_CONFIG) --cflags --libs $(IO_MODULES) 2>/dev/null)
.SECONDEXPANSION:
$(KERNELS): $(BUILD)/libexec/campaign/%: $$(wildcard kernels/$$*.c kernels/$$*/* kernels/common/*) Makefile
	@mkdir -p $(@D)
	@echo "MPICC $*"
	@$(MPICC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(KERNEL_FLAGS) -lm -o $@

unit-tests: $(BUILD)/unit-tests
fuzzers: $(FUZZERS)

# These install what they need, then call make anew so that it finds what they installed.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) --no-print-directory
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

demo:
	@tests/packages build mpi
	@$(MAKE) $(PARALLEL) all
	@tests/demo $(BUILD)

test:
	@tests/packages build mpi test $$([ "$$(id -u)" = 0 ] && echo cluster)
	@tests/gdsio $(BUILD)/gds-tools
	@$(MAKE) $(PARALLEL) all unit-tests fuzzers
	@$(MAKE) $(PARALLEL) all unit-tests fuzzers BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'
	@tests/run $(BUILD) $(BUILD)/sanitized

# SEEDS, RUNS and JOBS reach the script through the environment.
chaos:
	@tests/packages build mpi test cluster
	@$(MAKE) $(PARALLEL) all
	@tests/chaos $(BUILD)

# FUZZ names some of the targets in tests/fuzz/targets; without it, all run.
FUZZ_SECONDS ?= 600
fuzz:
	@tests/packages build fuzz
	@$(MAKE) $(PARALLEL) fuzzers BUILD=$(BUILD)/fuzz CC=clang FUZZ_MAIN= \
	    CFLAGS='$(SANITIZE) -fsanitize=fuzzer'
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

# BENCH names some of the scripts in tests/bench; without it, all run.
bench:
	@tests/packages build mpi bench $$([ "$$(id -u)" = 0 ] && echo cluster)
	@$(MAKE) $(PARALLEL) all $(BUILD)/simulate-fleet $(BUILD)/simulate-noise $(BUILD)/simulate-settling
	@tests/bench/run $(BUILD) $(BENCH)

cluster-shell:
	@tests/packages build mpi cluster
	@$(MAKE) $(PARALLEL) all
	@$$([ "$$(id -u)" = 0 ] || echo sudo) tests/testcluster shell $(BUILD)

C_FILES := $(shell find cmd db kernels scheduler templates tests -name '*.[ch]')
lint:
	@tests/packages build mpi test lint
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck -x $$(grep -rlE '^#!.*(bash|bats)' .ci tests templates/embed.sh)
	@$(MAKE) $(PARALLEL) tidy

tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
# With its usual 225,000 steps for each function, the analyzer would take half of CI's time.
ANALYZER_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=20000
$(BUILD)/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(BASE_FLAGS) $(LIBRARY_FLAGS) $(IO_FLAGS) $(ANALYZER_FLAGS) \
	    $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show))) >$@ 2>&1 || { cat $@; exit 1; }

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(CORE_OBJECTS) $(COMMAND_OBJECTS) $(WORKER_OBJECTS) $(UNIT_OBJECTS) \
                            $(FUZZ_OBJECTS) $(call objects,tests/*/main.c))
