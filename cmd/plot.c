#include "cmd/cli.h"
#include "cmd/terminal.h"
#include "cmd/viewing.h"
#include "db/plot/figures.h"
#include "db/plot/script.h"

#include <unistd.h>

enum { FEWEST_COLUMNS = 40, MOST_COLUMNS_USED = 200 };

struct studio {
    const struct options *options;
    struct canvas canvas;
    const char *folder; /* or NULL */
    unsigned drawn, faulty;
};

static bool put_choice(json_t *plot, const char *key, const char *text, const char *const *choices,
                       GError **error)
{
    json_put_text(plot, key, text);
    return !text || g_strv_contains(choices, text)
           || input_unknown(error, (struct place){0}, key, text, choices);
}

/* Names may also be joined by commas, but an expression has commas of its own. */
static void put_names(json_t *plot, const char *key, char **texts)
{
    if (!texts)
        return;
    json_t *names = json_array();
    json_object_set_new(plot, key, names);
    for (; *texts; texts++) {
        g_auto(GStrv) parts = g_strsplit(*texts, ",", strchr(*texts, '(') ? 1 : -1);
        for (char **part = parts; *part; part++)
            json_array_append_new(names, json_string(g_strstrip(*part)));
    }
}

/* Empty where the command line describes none. */
static json_t *plot_asked(const struct plot_options *options, GError **error)
{
    g_autoptr(json_t) plot = json_object();
    json_put_text(plot, "x", options->x);
    json_put_text(plot, "title", options->title);
    put_names(plot, "y", options->y);
    put_names(plot, "by", options->by);
    put_names(plot, "facet", options->facet);
    put_names(plot, "over", options->over);
    if (!put_choice(plot, "kind", options->kind, plot_kind_names, error)
        || !put_choice(plot, "log", options->log, plot_log_names, error))
        return NULL;
    if (json_object_size(plot))
        json_object_set_new(plot, "is_shared", json_true());
    return json_incref(plot);
}

static unsigned text_columns(void)
{
    const char *text = g_getenv("COLUMNS");
    const uint64_t given = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    const uint64_t columns = given ? given : terminal_columns(stdout);
    return (unsigned)CLAMP(columns, FEWEST_COLUMNS, MOST_COLUMNS_USED);
}

static const char *ending_of(enum medium medium)
{
    return medium == MEDIUM_TEXT ? "txt" : medium_names[medium];
}

static bool choose_canvas(struct studio *studio, GError **error)
{
    const struct options *options = studio->options;
    const char *path = g_strcmp0(options->output, "-") == 0 ? NULL : options->output;
    if (path && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR)))
        studio->folder = path;
    const char *ending = path && strrchr(path, '.') ? strrchr(path, '.') + 1 : "";
    const char *name = options->format  ? options->format
                       : studio->folder ? "svg"
                       : path           ? ending
                                        : "text";
    unsigned medium = 0;
    while (medium_names[medium] && g_ascii_strcasecmp(name, medium_names[medium]) != 0
           && g_ascii_strcasecmp(name, ending_of(medium)) != 0)
        medium++;
    if (!medium_names[medium])
        return options->format
                   ? input_unknown(error, (struct place){0}, "format", name, medium_names)
                   : input_fail(
                       error,
                       "can't tell a format from '%s'; end it in .svg, .png, .pdf, .txt or "
                       "/, or give --format",
                       path);
    if (medium > MEDIUM_SVG && !path && !options->script && isatty(STDOUT_FILENO))
        return input_fail(error, "a terminal can't show %s; give -o FILE", medium_names[medium]);
    studio->canvas = (struct canvas){.medium = medium,
                                     .is_bare = options->plot.bare,
                                     .columns = text_columns(),
                                     .has_colour = !path && *colour(stdout, "yes")};
    return true;
}

/* gnuplot pads each line of text to the full width, and 5.2 begins with a form feed. */
static void write_picture(const GString *picture, enum medium medium, FILE *file)
{
    if (medium != MEDIUM_TEXT) {
        fwrite(picture->str, 1, picture->len, file);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(picture->str + strspn(picture->str, "\f"), "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++)
        fprintf(file, "%s\n", g_strchomp(*line));
}

/* `path` is NULL for standard output. */
static bool draw(const struct studio *studio, const GPtrArray *charts, const char *path,
                 GError **error)
{
    const bool wants_source = studio->options->script;
    g_autofree char *script = script_of(charts, &studio->canvas, wants_source ? path : NULL, error);
    if (script && wants_source)
        fputs(script, stdout);
    if (!script || wants_source)
        return script != NULL;
    g_autoptr(GString) picture = gnuplot_run(script, error);
    if (!picture)
        return false;
    if (studio->folder && g_mkdir_with_parents(studio->folder, 0777) != 0)
        return system_fail(error, "can't make %s", studio->folder);
    struct destination destination;
    if (!destination_open(&destination, &(struct options){0}, path, error))
        return false;
    write_picture(picture, studio->canvas.medium, destination.sink.file);
    return destination_close(&destination, true, error);
}

/* One figure's fault does not keep the others from being drawn. */
static bool add_chart(struct studio *studio, const struct figure *figure, GPtrArray *charts,
                      GError **error)
{
    g_autoptr(GError) fault = NULL;
    struct chart *chart = figure_chart(figure, &studio->canvas, &fault);
    if (!chart && fault->domain != INPUT_ERROR && fault->domain != FIGURE_EMPTY) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (!chart) {
        say("%s", fault->message);
        studio->faulty += fault->domain == INPUT_ERROR;
        return true;
    }
    if (studio->canvas.is_bare) {
        g_autofree char *notes = chart_notes(chart);
        say("%s: %s", figure->name, notes);
    }
    g_ptr_array_add(charts, chart);
    studio->drawn++;
    return true;
}

static bool draw_all(struct studio *studio, const GPtrArray *figures, GError **error)
{
    const char *output = studio->options->output;
    g_autoptr(GPtrArray) charts = g_ptr_array_new_with_free_func(chart_destroy);
    for (unsigned i = 0; i < figures->len; i++) {
        const struct figure *figure = figures->pdata[i];
        const char *wanted = studio->options->plot.figure;
        if (wanted && !g_str_equal(wanted, figure->name))
            continue;
        if (!add_chart(studio, figure, charts, error))
            return false;
        if (!studio->folder || !charts->len)
            continue;
        g_autofree char *name =
            g_strconcat(figure->name, ".", ending_of(studio->canvas.medium), NULL);
        g_autofree char *path = g_build_filename(studio->folder, name, NULL);
        if (!draw(studio, charts, path, error))
            return false;
        if (!studio->options->script)
            say("wrote %s", path);
        g_ptr_array_set_size(charts, 0);
    }
    return !charts->len || draw(studio, charts, g_strcmp0(output, "-") == 0 ? NULL : output, error);
}

static bool check_figures(const GPtrArray *figures, const char *wanted, GError **error)
{
    if (!figures->len)
        return input_fail(error, "there is nothing to plot: no run is done, or 'plots' is empty; "
                                 "see 'campaign status'");
    g_autofree const char **names = g_new0(const char *, figures->len + 1);
    for (unsigned i = 0; i < figures->len; i++)
        names[i] = ((const struct figure *)figures->pdata[i])->name;
    return !wanted || g_strv_contains(names, wanted)
           || input_unknown(error, (struct place){0}, "figure", wanted, names);
}

static enum status run_plot(struct invocation *call, GError **error)
{
    struct studio studio = {.options = &call->options};
    g_autoptr(json_t) asked = plot_asked(&call->options.plot, error);
    if (!asked || !choose_canvas(&studio, error) || !open_up_to_date(call->campaign, false, error))
        return STATUS_SYSTEM_FAILED;
    struct store *store = call->campaign->store;
    SCOPED(selection) selection = selection_new(store, &call->options.selector, error);
    g_autoptr(GPtrArray) figures =
        selection ? figures_list(store, selection, json_object_size(asked) ? asked : NULL, error)
                  : NULL;
    if (!figures || !check_figures(figures, call->options.plot.figure, error)
        || !draw_all(&studio, figures, error) || !warn_if_partial(store, selection, false, error))
        return STATUS_SYSTEM_FAILED;
    return studio.faulty || !studio.drawn ? STATUS_BAD_INPUT : STATUS_OK;
}

const struct subcommand plot_command = {
    "plot",
    run_plot,
    NEEDS_STORE,
    NO_OPERAND,
    OF_PLOT | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC]",
    "Draw the results in the terminal, or as SVG, PNG or PDF",
    "  campaign plot\n"
    "  campaign plot --x size --y rate --by mode -o rate.pdf\n"
    "  campaign plot --format png -o figures/\n",
};
