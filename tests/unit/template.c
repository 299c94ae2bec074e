#include "templates/render.h"
#include "tests/unit/unit.h"

static char *rendered(const char *input, GError **error)
{
    SCOPED(holes) holes = holes_new();
    holes_add(holes, "name", "{{none}}");
    holes_add(holes, "none", NULL);
    holes_add(holes, "option", "-a");
    holes_add(holes, "option", "-b");
    return template_render(input, (struct place){"job.sh", 1, 1}, holes, error);
}

TEST(a_line_is_written_once_for_each_value)
{
    CHECK_EXAMPLES(
        rendered, {"a\n\nb {{none}}\n${x}\n", "a\n\n${x}\n"},
        {"{{ option }} {{name}}", "-a {{none}}\n-b {{none}}\n"},
        {"\n {{nmae}}", "!job.sh:2:2: unknown template name 'nmae' (did you mean 'name'?)"},
        {"{{name", "!job.sh:1:1: '{{' is never closed"});
}

static char *hint(const char *input, GError **error G_GNUC_UNUSED)
{
    return name_hint(input, (const char *const[]){"repeats", "time", "n", NULL});
}

TEST(a_hint_names_the_near_name_or_else_all)
{
    CHECK_EXAMPLES(hint, {"repeat", " (did you mean 'repeats'?)"},
                   {"TIEM", " (did you mean 'time'?)"}, {"x", " (known here: repeats, time, n)"});
}
