#include "loader/base/version.h"

/* Parts saturate here, which keeps cbr_version_to_cuda() inside an int. */
enum { LARGEST_PART = 999999 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

cbr_version cbr_version_parse(const char *text, const char **end)
{
    cbr_version version = {0};
    while (is_digit(*text)) {
        int part = 0;
        for (; is_digit(*text); text++)
            part = part > LARGEST_PART / 10 ? LARGEST_PART : 10 * part + (*text - '0');
        if (version.count < 3)
            version.part[version.count++] = part;
        if (text[0] == '.' && is_digit(text[1]))
            text++;
    }
    if (end)
        *end = text;
    return version;
}

int cbr_version_compare(cbr_version a, cbr_version b)
{
    for (int i = 0; i < a.count && i < b.count; i++)
        if (a.part[i] != b.part[i])
            return a.part[i] < b.part[i] ? -1 : 1;
    return 0;
}

const char *cbr_version_text(cbr_arena *arena, cbr_version version)
{
    const char *text = "";
    for (int i = 0; i < version.count; i++)
        text = cbr_format(arena, "%s%s%d", text, i ? "." : "", version.part[i]);
    return text;
}

cbr_version cbr_version_from_cuda(int encoded)
{
    return (cbr_version){encoded > 0 ? 2 : 0, {encoded / 1000, encoded % 1000 / 10}};
}

int cbr_version_to_cuda(cbr_version version)
{
    return 1000 * version.part[0] + 10 * version.part[1];
}

const char *cbr_cuda_text(cbr_arena *arena, int encoded)
{
    return cbr_version_text(arena, cbr_version_from_cuda(encoded));
}
