# Manual pages, the docs, completion and the spec's JSON Schema, laid out as they install.

SHARE := $(BUILD)/share
SHARED_DOCS := $(patsubst docs/%,$(SHARE)/doc/campaign/%,$(shell find docs -type f))
SHARED_COPIES := $(SHARED_DOCS) $(SHARE)/bash-completion/completions/campaign \
                 $(SHARE)/zsh/site-functions/_campaign

.PHONY: share
all: share
share: $(SHARED_COPIES) $(SHARE)/campaign/spec.schema.json $(SHARE)/man/man1/campaign.1

$(SHARED_DOCS): $(SHARE)/doc/campaign/%: docs/%
$(SHARE)/bash-completion/completions/campaign: share/campaign.bash
$(SHARE)/zsh/site-functions/_campaign: share/campaign.zsh
$(SHARED_COPIES):
	@mkdir -p $(@D)
	@cp $< $@

$(SHARE)/campaign/spec.schema.json: $(BUILD)/bin/campaign
	@mkdir -p $(@D)
	@$< schema >$@

# It stands for all the pages, and is written last.
$(SHARE)/man/man1/campaign.1: $(BUILD)/bin/campaign share/pages.sh share/roff.awk docs/commands.md docs/spec.md
	@echo "MAN $(SHARE)/man"
	@bash share/pages.sh $< $(SHARE)/man
