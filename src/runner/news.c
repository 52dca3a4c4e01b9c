#include "runner/news.h"

void figures_add(Figures *total, const Figures *more)
{
    total->finished += more->finished;
    total->failed += more->failed;
    total->warnings += more->warnings;
    total->bytes += more->bytes;
    total->advance += more->advance;
    total->inherited += more->inherited;
    total->effort += more->effort;
}

static void put_list(Buffer *message, const Buffer *list)
{
    buffer_put_u64(message, list->size);
    buffer_put(message, list->bytes, list->size);
    message->failed |= list->failed;
}

void news_encode(const News *news, Buffer *message)
{
    buffer_put(message, &news->head, sizeof news->head);
    put_list(message, &news->returned);
    put_list(message, &news->verdicts);
    put_list(message, &news->notices);
}

static bool get_list(Reader *reader, Buffer *list)
{
    size_t size = reader_count(reader, 1);
    if (size > 0)
        buffer_put(list, reader_skip(reader, size), size);
    return !list->failed;
}

bool news_decode(const Buffer *message, News *news)
{
    Reader reader = {.next = message->bytes, .left = message->size};
    *news = (News){0};
    reader_get(&reader, &news->head, sizeof news->head);
    return get_list(&reader, &news->returned) && get_list(&reader, &news->verdicts) &&
           get_list(&reader, &news->notices);
}

void news_free(News *news)
{
    buffer_free(&news->returned);
    buffer_free(&news->verdicts);
    buffer_free(&news->notices);
}
