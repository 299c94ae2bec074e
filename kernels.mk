# Builds the MPI kernels into $(BUILD)/libexec/campaign. The static archive has this file too.

MPICC ?= mpicc
KERNEL_NAMES := $(filter-out common,$(basename $(notdir $(wildcard kernels/*))))
KERNELS := $(addprefix $(BUILD)/libexec/campaign/,$(KERNEL_NAMES))

# io-load does without these where they are missing, and refuses the options that need them.
found = $(shell $(pkg_config) --exists $(1) 2>/dev/null && echo $(1))
IO_MODULES := $(call found,liburing) $(call found,numa)
IO_FLAGS := $(if $(filter liburing,$(IO_MODULES)),-DHAVE_LIBURING) \
            $(if $(filter numa,$(IO_MODULES)),-DHAVE_LIBNUMA)

.PHONY: kernels
ifneq ($(shell command -v $(firstword $(MPICC)) 2>/dev/null),)
kernels: $(KERNELS)
else
kernels:
	@echo "No $(MPICC) here, so the MPI kernels were left out. For them, load or install an MPI" \
	    "(Debian: libopenmpi-dev; RHEL: openmpi-devel) or name its compiler in MPICC," \
	    "and run make again." >&2
endif

$(BUILD)/libexec/campaign/io-load: KERNEL_FLAGS := -pthread $(IO_FLAGS) \
    $(shell $(pkg_config) --cflags --libs $(IO_MODULES) 2>/dev/null)
.SECONDEXPANSION:
$(KERNELS): $(BUILD)/libexec/campaign/%: $$(wildcard kernels/$$*.c kernels/$$*/* kernels/common/*) \
                                         flags.mk kernels.mk
	@mkdir -p $(@D)
	@echo "MPICC $*"
	@$(MPICC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(KERNEL_FLAGS) -lm -o $@
