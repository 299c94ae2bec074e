# Everything is built into $(BUILD), laid out as it installs. See README.md for the targets.

VERSION := 0.1.0
# Not from the environment, where conda's compilers use this name for something else.
BUILD := build
PROGRAMS := $(BUILD)/bin/campaign $(BUILD)/libexec/campaign/campaign-worker

.PHONY: all libraries clean
all: $(PROGRAMS) kernels

include flags.mk

# pkg-config module, oldest version, Debian's package, RHEL's package
LIBRARIES := sqlite3:3.26:libsqlite3-dev:sqlite-devel \
             jansson:2.9:libjansson-dev:jansson-devel \
             glib-2.0:2.56:libglib2.0-dev:glib2-devel \
             yaml-0.1:0.1.7:libyaml-dev:libyaml-devel \
             libpcre2-8:10.32:libpcre2-dev:pcre2-devel
MODULES := $(foreach library,$(LIBRARIES),$(firstword $(subst :, ,$(library))))
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell $(pkg_config) --cflags $(MODULES) 2>/dev/null)) \
                 -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 \
                 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 -DCAMPAIGN_VERSION='"$(VERSION)"'
LIBS := $(shell $(pkg_config) --libs $(MODULES) 2>/dev/null) -lm -pthread

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
CORE_OBJECTS := $(call objects,scheduler/plan/*.c scheduler/control/*.c scheduler/backends/*.c \
                               scheduler/report/*.c db/*/*.c templates/*.c) $(BUILD)/obj/builtins.o
COMMAND_OBJECTS := $(call objects,cmd/*.c)
WORKER_OBJECTS := $(call objects,scheduler/worker/*.c)
BUILTINS := $(sort $(filter-out templates/install/%,$(wildcard templates/*/* db/store/migrations/*.sql)))

libraries:
	@command -v $(PKG_CONFIG) >/dev/null || \
	    { echo "pkg-config is missing (Debian: pkg-config; RHEL: pkgconf-pkg-config)" >&2; exit 1; }
	@missing=0; for library in $(LIBRARIES); do \
	    IFS=:; set -- $$library; IFS=' '; \
	    $(pkg_config) --atleast-version=$$2 $$1 || \
	        { echo "The library $$1, $$2 or later, is missing (Debian: $$3; RHEL: $$4)" >&2; missing=1; }; \
	done; \
	[ $$missing = 0 ] || { echo "For ways that need no root, see docs/install.md" >&2; exit 1; }

$(BUILD)/obj/scheduler/worker/%.o: LIBRARY_FLAGS :=
$(BUILD)/obj/%.o: %.c Makefile flags.mk | libraries
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(BASE_FLAGS) $(LIBRARY_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/builtins.o: templates/embed.sh templates/builtin.h $(BUILTINS) | libraries
	@mkdir -p $(@D)
	@bash templates/embed.sh $(BUILTINS) >$(@:.o=.c)
	@$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $(@:.o=.c) -o $@

define link
@mkdir -p $(@D)
@echo "LD $@"
@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
endef

$(BUILD)/bin/campaign: $(COMMAND_OBJECTS) $(CORE_OBJECTS)
$(BUILD)/libexec/campaign/campaign-worker: $(WORKER_OBJECTS)
$(BUILD)/libexec/campaign/campaign-worker: LIBS :=
$(PROGRAMS):
	$(link)

clean:
	rm -rf $(BUILD)

include share.mk kernels.mk install.mk tests.mk
-include $(patsubst %.o,%.d,$(CORE_OBJECTS) $(COMMAND_OBJECTS) $(WORKER_OBJECTS))
