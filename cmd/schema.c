#include "scheduler/plan/schema.h"
#include "cmd/cli.h"
#include "db/store/json.h"

static enum status run_schema(struct invocation *call G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_autoptr(json_t) schema = schema_to_json();
    json_dumpf(schema, stdout, JSON_INDENT(2));
    putchar('\n');
    return STATUS_OK;
}

const struct subcommand schema_command = {
    "schema",
    run_schema,
    NEEDS_NOTHING,
    NO_OPERAND,
    0,
    "",
    "Print a JSON Schema of the spec, for editors",
    "  campaign schema >.spec.schema.json\n",
};
