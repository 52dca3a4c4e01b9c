#include "cli/meter.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/units.h"
#include "runner/monitor.h"

#define TERMINAL_SECONDS 0.2
#define FILE_SECONDS 30.0
enum { BAR_WIDTH = 16, USUAL_COLUMNS = 80 };

static void meter_rest(Meter *meter)
{
    meter->due = clock_seconds() + (meter->on_terminal ? TERMINAL_SECONDS : FILE_SECONDS);
}

Meter meter_make(const Experiment *experiment)
{
    Meter meter = {.experiment = experiment, .on_terminal = isatty(STDERR_FILENO)};
    meter_rest(&meter);
    return meter;
}

double progress_fraction(const Progress *progress)
{
    double done = (double)progress->sealed + progress->figures.advance;
    return done < progress->total ? fmax(done, 0) / progress->total : 1;
}

static void describe_bar(Buffer *line, double fraction)
{
    int filled = (int)(fraction * BAR_WIDTH);
    buffer_format(line, "[%.*s%*s] ", filled, "################", BAR_WIDTH - filled, "");
}

static void describe_running(Buffer *line, const Experiment *experiment, const Progress *progress)
{
    const Figures *figures = &progress->figures;
    double partitions = experiment->model->partition_count;
    double rate = (figures->advance - figures->inherited) / progress->seconds;
    char text[UNITS_TEXT_SIZE];
    buffer_format(line, "%.0f%%", floor(progress_fraction(progress) * 100));
    if (experiment->run_count > 1)
        buffer_format(line, ", %.0f/%s%.0f runs, %.*f/s",
                      floor((double)(progress->sealed + figures->finished) / partitions),
                      experiment->adaptive ? "~" : "", ceil(progress->total / partitions),
                      rate < 10 * partitions ? 2 : 0, rate / partitions);
    else
        buffer_format(line, ", %.3g million events/s", figures->effort / progress->seconds / 1e6);
    if (figures->failed > 0)
        buffer_format(line, ", %.0f failed", (double)figures->failed);
    buffer_format(line, ", log %s", units_bytes(figures->bytes, text));
    if (rate > 0)
        buffer_format(
            line, ", %s left",
            units_seconds(progress->total * (1 - progress_fraction(progress)) / rate, text));
}

static void describe(Buffer *line, const Meter *meter, const Progress *progress)
{
    char text[UNITS_TEXT_SIZE];
    if (progress->merging) {
        buffer_format(line, "merging, %s of log so far",
                      units_bytes(progress->figures.bytes, text));
        return;
    }
    if (meter->on_terminal)
        describe_bar(line, progress_fraction(progress));
    describe_running(line, meter->experiment, progress);
}

/* A line that wraps could not be drawn over. */
static int terminal_columns(void)
{
    struct winsize size = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

void meter_show(Meter *meter, const Progress *progress)
{
    if (clock_seconds() < meter->due)
        return;
    meter_rest(meter);
    Buffer line = {0};
    describe(&line, meter, progress);
    if (!line.failed && meter->on_terminal)
        (void)fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line.bytes);
    else if (!line.failed)
        (void)fprintf(stderr, "orrery: %s\n", line.bytes);
    meter->drawn = meter->on_terminal;
    buffer_free(&line);
}

void meter_erase(Meter *meter)
{
    if (meter->drawn)
        (void)fputs("\r\033[K", stderr);
    meter->drawn = false;
}
