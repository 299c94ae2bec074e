#!/usr/bin/env bats
# The JSON Schema for editors.

load setup

against_loader() {
    echo n1 n2 >hosts.txt
    campaign init --template local
    /usr/bin/python3 "$BATS_TEST_DIRNAME/against_loader.py" \
        "$CAMPAIGN_BUILD/share/campaign/spec.schema.json" "$@"
}

@test "the schema passes every bundled campaign and every spec in the docs" {
    local pages
    # The tutorial makes a typo on purpose.
    mapfile -t pages < <(find "$SOURCE_ROOT/docs" -name '*.md' ! -name tutorial.md)
    against_loader valid "$SOURCE_ROOT"/{templates/campaigns/*.yaml,README.md} "${pages[@]}"
}

@test "the schema and the loader have the same keys" {
    against_loader keys "$BATS_TEST_DIRNAME/every_key.yaml" "$SOURCE_ROOT/scheduler/plan/schema_keys.c"
}

@test "the schema and the loader both refuse typos, misplaced keys and wrong types" {
    against_loader spoilt "$BATS_TEST_DIRNAME/every_key.yaml" "$(is_sanitized && echo 13 || echo 1)"
}
