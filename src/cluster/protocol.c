#include "cluster/protocol.h"

#include <string.h>

void protocol_send_fault(Link *link, orr_status status, const Error *error)
{
    Fault fault = {.status = status};
    if (status != ORR_OK)
        error_format(&fault.error, "%s", error->text);
    link_send_copy(link, ROOT, TAG_FAULT, &fault, sizeof fault);
}

void protocol_hear_fault(const Message *message, Fault *first)
{
    if (first->status != ORR_OK)
        return;
    memcpy(first, message->bytes.bytes, sizeof *first);
    if (first->status != ORR_OK && message->source != ROOT)
        error_format(&first->error, "rank %u: %s", message->source, first->error.text);
}

/* The root comes last, so that the others need not wait while it obeys. */
void protocol_broadcast(Link *link, Tag tag, const void *bytes, size_t size)
{
    for (uint32_t rank = link_ranks(link); rank-- > 0;)
        link_send_copy(link, rank, (int)tag, bytes, size);
}

/* The root's own fault is the first that it hears, as messages to oneself come first. */
static void decide(Link *link, Error *error)
{
    Fault first = {0};
    Message message;
    for (uint32_t heard = 0; heard < link_ranks(link) && link_await(link, &message); heard++) {
        protocol_hear_fault(&message, &first);
        buffer_free(&message.bytes);
    }
    *error = first.error;
    protocol_broadcast(link, TAG_END, &first.status, sizeof first.status);
}

orr_status protocol_agree(Link *link, orr_status status, Error *error)
{
    if (link_ranks(link) == 1)
        return status;
    protocol_send_fault(link, status, error);
    if (link_rank(link) == ROOT)
        decide(link, error);
    Message verdict;
    if (!link_await(link, &verdict))
        return error_no_memory(error);
    memcpy(&status, verdict.bytes.bytes, sizeof status);
    buffer_free(&verdict.bytes);
    return status;
}
