#include "tools/cumd/run/progress.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cli/cli.h"
#include "tools/cli/timing.h"
#include "tools/cumd/simulation/settings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double TERMINAL_PAUSE = 0.25, SHORTEST_PAUSE = 2, LONGEST_PAUSE = 600;

#define ERASE_REST_OF_LINE "\033[K"

progress progress_start(void)
{
    const char *kind = cbr_getenv("TERM");
    progress self = {
        .on_terminal = isatty(STDERR_FILENO) && kind && !cbr_equal(kind, "dumb"),
        .started = seconds_now(),
    };
    self.next_report = self.started + (self.on_terminal ? TERMINAL_PAUSE : SHORTEST_PAUSE);
    return self;
}

bool progress_is_due(const progress *self)
{
    return seconds_now() >= self->next_report;
}

/* A line that wrapped could not be overwritten. */
static int room_on_terminal(void)
{
    struct winsize window;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col;
    return (known ? window.ws_col : 80) - 1;
}

void progress_show(progress *self, const char *format, ...)
{
    char line[256];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);

    double now = seconds_now();
    if (self->on_terminal) {
        fprintf(stderr, "\r%.*s" ERASE_REST_OF_LINE, room_on_terminal(), line);
        self->line_is_open = true;
        self->next_report = now + TERMINAL_PAUSE;
    } else {
        cli_say("%s", line);
        self->next_report = now + fmin(now - self->started, LONGEST_PAUSE);
    }
}

void progress_show_steps(progress *self, const progress_steps *steps, double time_step)
{
    cbr_arena arena = {0};
    double per_step = (seconds_now() - self->started) / (double)steps->made;
    progress_show(self, "step %" PRId64 " of %" PRId64 " (%.0f%%), %.1f ns/day%s, %s left",
                  steps->done, steps->total,
                  floor(100 * (double)steps->done / (double)steps->total),
                  ns_per_day(time_step, per_step),
                  steps->runs > 1 ? cbr_format(&arena, " from %zu replicas", steps->runs) : "",
                  duration_text(&arena, per_step * steps->left));
    cbr_arena_free(&arena);
}

void progress_clear(progress *self)
{
    if (!self->line_is_open)
        return;
    fputs("\r" ERASE_REST_OF_LINE, stderr);
    self->line_is_open = false;
    self->next_report = 0;
}

const char *duration_text(cbr_arena *arena, double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
    for (size_t i = 0; i + 1 < CBR_COUNT(units); i++)
        if (seconds >= units[i].seconds)
            return cbr_format(
                arena, "%.0f %s %02.0f %s", floor(seconds / units[i].seconds), units[i].name,
                floor(fmod(seconds, units[i].seconds) / units[i + 1].seconds), units[i + 1].name);
    return cbr_format(arena, "%.1f s", seconds);
}
