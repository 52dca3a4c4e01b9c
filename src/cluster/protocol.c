#include "cluster/protocol.h"

#include <assert.h>
#include <string.h>

void protocol_send_error(Comm *comm, orr_status status, const Error *error)
{
    RankError payload = {.status = status};
    if (status != ORR_OK)
        error_format(&payload.error, "%s", error->text);
    comm_send_copy(comm, ROOT, TAG_TO_ROOT_ERROR, &payload, sizeof payload);
}

void protocol_keep_first_error(const RankMessage *message, RankError *first)
{
    assert(message->tag == TAG_TO_ROOT_ERROR && message->bytes.size == sizeof *first);
    if (first->status != ORR_OK)
        return;
    memcpy(first, message->bytes.bytes, sizeof *first);
    if (first->status != ORR_OK && message->source != ROOT)
        error_format(&first->error, "rank %u: %s", message->source, first->error.text);
}

/* The root sends to itself last, so that the other ranks get the message without delay. */
void protocol_broadcast(Comm *comm, MessageTag tag, const void *bytes, size_t size)
{
    assert(comm_rank(comm) == ROOT && !tag_is_to_root(tag));
    for (uint32_t rank = comm_size(comm); rank-- > 0;)
        comm_send_copy(comm, rank, (int)tag, bytes, size);
}

/* The root receives its own status first, because a rank's messages to itself come before
 * others. */
static void gather_and_broadcast_status(Comm *comm, Error *error)
{
    RankError first = {0};
    RankMessage message;
    for (uint32_t received = 0; received < comm_size(comm) && comm_await(comm, &message);
         received++) {
        protocol_keep_first_error(&message, &first);
        buffer_free(&message.bytes);
    }
    *error = first.error;
    protocol_broadcast(comm, TAG_FROM_ROOT_FINAL_STATUS, &first.status, sizeof first.status);
}

orr_status protocol_agree(Comm *comm, orr_status status, Error *error)
{
    if (comm_size(comm) == 1)
        return status;
    protocol_send_error(comm, status, error);
    if (comm_rank(comm) == ROOT)
        gather_and_broadcast_status(comm, error);
    RankMessage reply;
    if (!comm_await(comm, &reply))
        return error_no_memory(error);
    assert(reply.tag == TAG_FROM_ROOT_FINAL_STATUS && reply.bytes.size == sizeof status);
    memcpy(&status, reply.bytes.bytes, sizeof status);
    buffer_free(&reply.bytes);
    return status;
}
