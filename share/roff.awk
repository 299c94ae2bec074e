# Turns the Markdown of the docs into the body of a manual page: headings, paragraphs, flat lists,
# tables and fenced blocks, with code, bold and links. A table becomes a list of its rows, since its
# cells are too long for the columns of a terminal.

function escaped(text,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c in ESCAPES ? ESCAPES[c] : c)
    }
    return out
}

# A reader can't follow a link, so it names its page.
function without_links(text,    out, words, page) {
    while (match(text, /\]\([a-z0-9#.\/_-]+\)/)) {
        page = substr(text, RSTART + 2, RLENGTH - 3)
        words = substr(text, 1, RSTART - 1)
        text = substr(text, RSTART + RLENGTH)
        match(words, /\[([^][]|\[[^][]*\])*$/)
        out = out substr(words, 1, RSTART - 1)
        words = substr(words, RSTART + 1)
        sub(/#.*/, "", page)
        out = out (page == "" || page == words ? words : words " (" (page in PAGES ? PAGES[page] : page) ")")
    }
    return out text
}

function inline(text,    parts, count, i, out, is_bold) {
    count = split(without_links(text), parts, "`")
    for (i = 1; i <= count; i++) {
        if (i % 2 == 0) {
            out = out "\\fB" escaped(parts[i]) "\\fR"
            continue
        }
        text = escaped(parts[i])
        while (match(text, /\*\*/))
            text = substr(text, 1, RSTART - 1) ((is_bold = !is_bold) ? "\\fI" : "\\fR") substr(text, RSTART + 2)
        out = out text
    }
    return out
}

function print_text(text) {
    print (text ~ /^\./ ? "\\&" : "") text
}

function begin_block(kind) {
    if (block != kind && !follows_heading && kind != "list" && kind != "table")
        print ".PP"
    block = kind
    follows_heading = 0
}

function split_row(row, cells,    count, i) {
    gsub(/\\\|/, "\001", row)
    count = split(row, cells, "|")
    for (i = 2; i < count; i++) {
        gsub(/^ +| +$/, "", cells[i])
        gsub(/\001/, "|", cells[i])
    }
    return count - 1
}

# Cells are numbered from 2. Past two columns, each cell needs its heading.
function print_row(row,    cells, last, i, lines) {
    last = split_row(row, cells)
    print ".TP"
    print_text(inline(cells[2]))
    for (i = 3; i <= last; i++) {
        if (cells[i] == "")
            continue
        if (lines++)
            print ".br"
        print_text((headings[i] ~ /^(value|meaning)$/ || last == 3 ? "" : "\\fI" inline(headings[i]) ":\\fR ") inline(cells[i]))
    }
}

function print_headings(row) {
    if (split_row(row, headings) == 3 && headings[3] !~ /^(value|meaning|what it does)$/)
        print ".TP\n\\fI" inline(headings[2]) "\\fR\n\\fI" inline(headings[3]) "\\fR"
    else if (headings[2] ~ /`/)
        print (follows_heading ? "" : ".PP\n") "Each " inline(headings[2]) ":"
}

BEGIN {
    # So that what is copied from a page works in a shell.
    ESCAPES["\\"] = "\\e"
    ESCAPES["-"] = "\\-"
    ESCAPES["'"] = "\\(aq"
    ESCAPES["\""] = "\\(dq"
    ESCAPES["`"] = "\\(ga"
    ESCAPES["^"] = "\\(ha"
    ESCAPES["~"] = "\\(ti"
    PAGES["spec.md"] = "campaign-spec(5)"
    PAGES["commands.md"] = "campaign(1)"
    print ".nh\n.ad l"
}

/^```/ && block == "code" {
    # In groff, .EE turns hyphenation back on.
    print ".EE\n.nh\n.RE"
    block = ""
    next
}
/^```/ {
    begin_block("code")
    print ".RS 2\n.EX"
    next
}
block == "code" {
    print_text($0 == "" ? "\\&" : escaped($0))
    next
}
/^$/ {
    block = ""
    next
}
/^##+ / {
    title = substr($0, length($1) + 2)
    print ($1 == "##" ? ".SH " escaped(toupper(title)) : ".SS " inline(title))
    block = ""
    follows_heading = 1
    next
}
/^\| --- / {
    next
}
/^\|/ {
    if (block == "table")
        print_row($0)
    else
        print_headings($0)
    begin_block("table")
    next
}
/^(-|[0-9]+\.) / {
    begin_block("list")
    print ".IP " ($1 == "-" ? "\\(bu 2" : $1 " 3")
    $0 = substr($0, length($1) + 2)
}
{
    begin_block(block == "list" ? "list" : "text")
    sub(/^ +/, "")
    print_text(inline($0))
}
