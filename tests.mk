# The test programs, and the targets that test, measure and lint.

.PHONY: unit-tests fuzzers demo test distcheck chaos fuzz bench lint tidy cluster-shell

UNIT_OBJECTS := $(call objects,tests/unit/*.c tests/fleet/fleet.c tests/noise/trials.c \
                               tests/settling/settling.c)
FUZZ_OBJECTS := $(call objects,tests/fuzz/*.c tests/fuzz/targets/*.c)
FUZZERS := $(addprefix $(BUILD)/fuzzers/,$(notdir $(wildcard tests/fuzz/seeds/*)))
SIMULATORS := $(addprefix $(BUILD)/simulate-,fleet noise settling)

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
$(BUILD)/unit-tests $(SIMULATORS) $(FUZZERS):
	$(link)

unit-tests: $(BUILD)/unit-tests
fuzzers: $(FUZZERS)

# These install what they need, then call make anew so that it finds what they installed.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) --no-print-directory
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

demo:
	@tests/packages build mpi
	@$(MAKE) $(PARALLEL) all
	@tests/demo $(BUILD)

# The sanitized build gets the oldest SQLite that is supported, so every test meets both.
test:
	@tests/packages build mpi test $$([ "$$(id -u)" = 0 ] && echo cluster)
	@tests/conda $(BUILD)
	@$(MAKE) $(PARALLEL) all unit-tests fuzzers
	@$(MAKE) $(PARALLEL) all unit-tests fuzzers BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' \
	    PKG_CONFIG_PATH='$(abspath $(BUILD))/old-sqlite:$(PKG_CONFIG_PATH)'
	@tests/run $(BUILD) $(BUILD)/sanitized

distcheck:
	@tests/packages build mpi test cluster
	@$(MAKE) $(PARALLEL) dist
	@CAMPAIGN_BUILD='$(abspath $(BUILD))' bats tests/dist/distcheck.bats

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
	@$(MAKE) $(PARALLEL) all $(SIMULATORS)
	@tests/bench/run $(BUILD) $(BENCH)

cluster-shell:
	@tests/packages build mpi cluster
	@$(MAKE) $(PARALLEL) all
	@$$([ "$$(id -u)" = 0 ] || echo sudo) tests/testcluster shell $(BUILD)

C_FILES := $(shell find cmd db kernels packaging scheduler templates tests -name '*.[ch]')
lint:
	@tests/packages build mpi test lint
	tests/includes
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck -x share/campaign.bash \
	    $$(grep -rlE '^#!.*(bash|bats)' .ci packaging share tests templates/embed.sh)
	@$(MAKE) $(PARALLEL) tidy

tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
# With its usual 225,000 steps for each function, the analyzer would take half of CI's time.
ANALYZER_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=20000
$(BUILD)/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(BASE_FLAGS) $(LIBRARY_FLAGS) $(IO_FLAGS) $(ANALYZER_FLAGS) \
	    $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show))) >$@ 2>&1 || { cat $@; exit 1; }

-include $(patsubst %.o,%.d,$(UNIT_OBJECTS) $(FUZZ_OBJECTS) $(call objects,tests/*/main.c))
