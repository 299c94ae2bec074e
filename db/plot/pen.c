#include "db/plot/pen.h"

/* Okabe and Ito's colours, which the colour-blind can tell apart, with grey for their yellow. */
static const char *const colours[] = {"0072b2", "d55e00", "009e73", "cc79a7",
                                      "e69f00", "56b4e9", "000000", "888888"};
/* gnuplot's disc, square, triangle, diamond, the triangle upside down, and then open shapes. */
static const struct {
    int type;
    double size; /* at which they look alike */
} markers[] = {{7, 1}, {5, 0.9},  {9, 1.25}, {13, 1.25}, {11, 1.25},
               {4, 1}, {8, 1.25}, {2, 1},    {12, 1.25}};
static const char LETTERS[] = "ox*#%&=abcdefghkmnpqrstu";
enum { OPEN_CIRCLE = 6, SQUARE = 5 };

void pen_colour(const struct pen *pen, int series, const char *transparency)
{
    const char *colour =
        series == OUTLIER_SAMPLE ? "000000" : colours[(size_t)series % G_N_ELEMENTS(colours)];
    /* That is the terminal's own colour, which shows on a dark ground too. */
    if (pen_is_text(pen) && g_str_equal(colour, "000000"))
        WRITE(pen, " black");
    else
        WRITE(pen, " rgb '#%s%s'", transparency, colour);
}

void pen_line_colour(const struct pen *pen, int series, const char *transparency)
{
    WRITE(pen, " linecolor");
    pen_colour(pen, series, transparency);
}

void pen_letter(const struct pen *pen, int series)
{
    WRITE(pen, "'%c'", series == OUTLIER_SAMPLE ? '!' : LETTERS[series]);
}

void pen_shape(const struct pen *pen, const struct chart *chart, int series, double size)
{
    const size_t index = (size_t)MAX(series, 0) % G_N_ELEMENTS(markers);
    const bool is_bar = chart->kind == KIND_BAR && colours_suffice(chart);
    if (series == OUTLIER_SAMPLE)
        WRITE(pen, " pointtype %d pointsize %.3g linewidth 0.5", OPEN_CIRCLE,
              1.05 * pen->point_size);
    else
        WRITE(pen, " pointtype %d pointsize %.3g", is_bar ? SQUARE : markers[index].type,
              size * pen->point_size * (is_bar ? 1 : markers[index].size));
}

void pen_marker(const struct pen *pen, const struct chart *chart, int series, double size)
{
    pen_shape(pen, chart, series, size);
    pen_line_colour(pen, series, "");
}

void pen_line(const struct pen *pen, int series)
{
    if (pen_is_text(pen))
        WRITE(pen, " linetype 0");
    else
        WRITE(pen, " linewidth 1.5 dashtype %d", 1 + series / (int)G_N_ELEMENTS(colours));
    pen_line_colour(pen, series, "");
}

bool colours_suffice(const struct chart *chart)
{
    return chart->legend->len <= G_N_ELEMENTS(colours);
}
