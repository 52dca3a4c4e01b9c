#include "cluster/member.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cluster/protocol.h"
#include "runner/signals.h"

#define NEWS_SECONDS 0.1
/* Start-up counts against the time limit, but may not eat this much of it. */
#define LEAST_WORK_SECONDS 1.0

void member_init(Member *member, Link *link, const Experiment *experiment,
                 const AttemptOptions *options)
{
    *member = (Member){.link = link, .experiment = experiment, .options = options};
    member->seat =
        seat_find(link_rank(link), link_is_launched(link), experiment->identity, options->threads);
    monitor_init(&member->bell.monitor);
    splicers_init(&member->splicers, options->folder, &member->bell);
    link_send_copy(link, ROOT, TAG_SEAT, &member->seat, sizeof member->seat);
}

static void send_news(Member *member, News *news)
{
    Buffer message = {0};
    news_encode(news, &message);
    news_free(news);
    link_send(member->link, ROOT, TAG_NEWS, &message);
}

static void stop_running(Member *member, Stop stop)
{
    Desk *desk = &member->pool.desk;
    pool_finish(&member->pool, stop);
    member->running = false;
    if (desk->status != ORR_OK)
        protocol_send_fault(member->link, desk->status, &desk->error);
    News news;
    desk_collect(desk, true, &news);
    news.head.last = true;
    send_news(member, &news);
    desk_free(desk);
}

void member_free(Member *member)
{
    if (member->running)
        stop_running(member, STOP_SAVING);
    splicers_free(&member->splicers);
    native_free(member->native);
    monitor_free(&member->bell.monitor);
}

static Origin origin_of(const Member *member)
{
    const AttemptOptions *options = member->options;
    Origin origin = {.rank = link_rank(member->link),
                     .ranks = link_ranks(member->link),
                     .threads = member->seat.threads,
                     .shard = options->claim.shard,
                     .shard_count = options->claim.shard_count};
    (void)snprintf(origin.host, sizeof origin.host, "%s", member->seat.host);
    if (options->provenance.slurm_job)
        (void)snprintf(origin.slurm_job, sizeof origin.slurm_job, "%s",
                       options->provenance.slurm_job);
    return origin;
}

static void use_native(Member *member)
{
    Desk *desk = &member->pool.desk;
    if (member->native)
        desk->backend = native_backend(member->native);
    else if (member->native_status == ORR_OK)
        return;
    else if (member->options->backend == BACKEND_NATIVE)
        desk_fail(desk, member->native_status, &member->native_error);
    else
        desk_notice(desk, NOTICE_WARNING, "using the interpreter, which is slower: %s",
                    member->native_error.text);
}

static void start_running(Member *member)
{
    const AttemptOptions *options = member->options;
    double now = clock_seconds();
    Orders orders = {.experiment = member->experiment,
                     .folder = options->folder,
                     .deadline = fmax(options->started + options->time_limit,
                                      now + fmin(options->time_limit, LEAST_WORK_SECONDS)),
                     .checkpoint_every = options->checkpoint_every};
    Origin origin = origin_of(member);
    uint64_t tasks = member->experiment->task_count;
    pool_start(&member->pool, &orders, &origin,
               tasks < origin.threads ? (uint32_t)tasks : origin.threads, &member->bell);
    member->running = true;
    member->news_due = now + NEWS_SECONDS;
    use_native(member);
}

static void take_library(Member *member, const Buffer *library)
{
    member->native_status = native_load(library, &member->native, &member->native_error);
    if (member->running)
        use_native(member);
}

bool member_is_told_to_stop(const Member *member)
{
    return signals_caught() || link_is_orphaned(member->link);
}

static void take_piece(Member *member, Buffer *piece)
{
    if (member_is_told_to_stop(member)) {
        link_send(member->link, ROOT, TAG_DECLINED, &(Buffer){0});
        return;
    }
    Error error;
    orr_status status = splicers_add(&member->splicers, piece, member->seat.threads, &error);
    if (status != ORR_OK)
        protocol_send_fault(member->link, status, &error);
}

static void obey(Member *member, Message *message)
{
    const void *bytes = message->bytes.bytes;
    switch (message->tag) {
    case TAG_THREADS: member->seat.threads = *(const uint32_t *)bytes; break;
    case TAG_START: start_running(member); break;
    case TAG_LIBRARY: take_library(member, &message->bytes); break;
    case TAG_BATCH:
        desk_deal(&member->pool.desk, bytes, message->bytes.size / sizeof(TaskRange));
        break;
    case TAG_STOP: stop_running(member, *(const Stop *)bytes); break;
    case TAG_PIECE: take_piece(member, &message->bytes); break;
    default:
        member->status = *(const orr_status *)bytes;
        member->ended = true;
        break;
    }
    buffer_free(&message->bytes);
}

static void report_running(Member *member)
{
    if (member_is_told_to_stop(member))
        desk_stop(&member->pool.desk, STOP_SAVING);
    double now = clock_seconds();
    News news;
    if (!desk_collect(&member->pool.desk, now >= member->news_due, &news))
        return;
    /* The root then hears about as much from a thousand ranks as from ten. */
    member->news_due = now + NEWS_SECONDS * fmax(1, link_ranks(member->link) / 10.0);
    send_news(member, &news);
}

static void report_splices(Member *member)
{
    Buffer chunks;
    orr_status status;
    Error error;
    while (splicers_collect(&member->splicers, &chunks, &status, &error)) {
        if (status == ORR_OK)
            link_send(member->link, ROOT, TAG_CHUNKS, &chunks);
        else
            protocol_send_fault(member->link, status, &error);
    }
}

bool member_step(Member *member, Message *message)
{
    if (member->running)
        report_running(member);
    else
        report_splices(member);
    if (!link_receive(member->link, message)) {
        if (!link_is_broken(member->link))
            bell_wait(&member->bell, fmin(link_patience(member->link), NEWS_SECONDS));
        return false;
    }
    if (tag_is_for_root(message->tag))
        return true;
    obey(member, message);
    return false;
}
