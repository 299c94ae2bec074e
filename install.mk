# Installing, and the archives. docs/install.md is the manual.

PREFIX ?= /usr/local
# The script gets these through the environment, where no character is special.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

.PHONY: install uninstall dist

MODULE_FILE := $(BUILD)/share/modulefiles/campaign/$(VERSION)
all: $(MODULE_FILE)

$(MODULE_FILE): templates/install/modulefile
	@install -D -m 644 $< $@

install: all
	@packaging/prefix install $(BUILD)

uninstall:
	@packaging/prefix uninstall

# The same objects, linked so that they load nothing from the machine on which they run.
STATIC_PROGRAMS := $(PROGRAMS:$(BUILD)/%=$(BUILD)/static/%)
$(BUILD)/static/bin/campaign: $(COMMAND_OBJECTS) $(CORE_OBJECTS) $(call objects,packaging/*.c)
$(BUILD)/static/bin/campaign: LIBS = $(shell $(pkg_config) --static --libs $(MODULES)) -lm -pthread \
    -Wl,--wrap=getpwnam_r,--wrap=getpwuid_r,--wrap=getpwuid,--wrap=dlopen
$(BUILD)/static/libexec/campaign/campaign-worker: $(WORKER_OBJECTS)
$(BUILD)/static/libexec/campaign/campaign-worker: LIBS :=
# The linker warns of each call that would load a library after all. Its map tells whose licences apply.
$(STATIC_PROGRAMS): override LDFLAGS += -static -s -Wl,--fatal-warnings,-Map=$(BUILD)/static/$(@F).map
$(STATIC_PROGRAMS):
	$(link)

dist: all $(STATIC_PROGRAMS)
	@packaging/dist $(BUILD) $(VERSION)
