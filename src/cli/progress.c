#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/units.h"
#include "threads/monitor.h"

#define TERMINAL_SECONDS 0.2
#define FILE_SECONDS 30.0
enum { BAR_WIDTH = 16, USUAL_COLUMNS = 80 };

static void schedule_next_update(ProgressDisplay *display)
{
    display->due = clock_seconds() + (display->on_terminal ? TERMINAL_SECONDS : FILE_SECONDS);
}

ProgressDisplay progress_display_make(const Experiment *experiment)
{
    ProgressDisplay display = {.experiment = experiment, .on_terminal = isatty(STDERR_FILENO)};
    schedule_next_update(&display);
    return display;
}

double progress_fraction(const Progress *progress)
{
    double done = (double)progress->sealed + progress->counts.advance;
    return done < progress->total ? fmax(done, 0) / progress->total : 1;
}

static void describe_bar(Buffer *line, double fraction)
{
    int filled = (int)(fraction * BAR_WIDTH);
    buffer_format(line, "[%.*s%*s] ", filled, "################", BAR_WIDTH - filled, "");
}

static void describe_running(Buffer *line, const Experiment *experiment, const Progress *progress)
{
    const ProgressCounts *counts = &progress->counts;
    double partitions = experiment->model->partition_count;
    double rate = (counts->advance - counts->inherited) / progress->seconds;
    char text[UNITS_TEXT_SIZE];
    buffer_format(line, "%.0f%%", floor(progress_fraction(progress) * 100));
    if (experiment->run_count > 1)
        buffer_format(line, ", %.0f/%s%.0f runs, %.*f/s",
                      floor((double)(progress->sealed + counts->finished) / partitions),
                      experiment->adaptive ? "~" : "", ceil(progress->total / partitions),
                      rate < 10 * partitions ? 2 : 0, rate / partitions);
    else
        buffer_format(line, ", %.3g million events/s", counts->effort / progress->seconds / 1e6);
    if (counts->failed > 0)
        buffer_format(line, ", %.0f failed", (double)counts->failed);
    buffer_format(line, ", log %s", units_bytes(counts->bytes, text));
    if (rate > 0)
        buffer_format(
            line, ", %s left",
            units_seconds(progress->total * (1 - progress_fraction(progress)) / rate, text));
}

static void describe(Buffer *line, const ProgressDisplay *display, const Progress *progress)
{
    char text[UNITS_TEXT_SIZE];
    if (progress->merging) {
        buffer_format(line, "merging, %s of log so far", units_bytes(progress->counts.bytes, text));
        return;
    }
    if (display->on_terminal)
        describe_bar(line, progress_fraction(progress));
    describe_running(line, display->experiment, progress);
}

/* A line that wraps could not be drawn over. */
static int terminal_columns(void)
{
    struct winsize size = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

void progress_display_show(ProgressDisplay *display, const Progress *progress)
{
    if (clock_seconds() < display->due)
        return;
    schedule_next_update(display);
    Buffer line = {0};
    describe(&line, display, progress);
    if (!line.failed && display->on_terminal)
        (void)fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line.bytes);
    else if (!line.failed)
        (void)fprintf(stderr, "orrery: %s\n", line.bytes);
    display->drawn = display->on_terminal;
    buffer_free(&line);
}

void progress_display_erase(ProgressDisplay *display)
{
    if (display->drawn)
        (void)fputs("\r\033[K", stderr);
    display->drawn = false;
}
