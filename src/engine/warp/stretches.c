/* Which lane owns which entities. */
#include <math.h>

#include "base/pages.h"
#include "engine/parallel/view.h"
#include "engine/warp/queue.h"
#include "engine/warp/state.h"

/* Each stretch's stamps are moved along by so many, so that two lanes never share a cache line. */
enum { STAMPS_APART = LANES_APART / sizeof(uint32_t) };

static uint32_t *borders_of(const Warp *warp, uint32_t machine)
{
    return warp->borders + (size_t)machine * (warp->lane_count + 1);
}

void warp_place_borders(Warp *warp)
{
    const Partition *part = warp->part;
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t *borders = borders_of(warp, part->machines.items[i]);
        uint32_t rows = part->world.tables[part->machines.items[i]].count;
        for (uint32_t at = 0; at <= warp->lane_count; at++)
            borders[at] =
                (uint32_t)(rows < warp->lane_count ? least(at, rows)
                                                   : llround(warp->balance.borders[at] * rows));
    }
}

static void take_rows(WarpLane *lane)
{
    for (size_t i = 0; i < lane->part->machines.count; i++) {
        Stretch *own = &lane->stretches[lane->part->machines.items[i]];
        uint32_t at = (lane->number + lane->lane_count - own->first_lane) % lane->lane_count;
        own->first = own->borders[at];
        own->count = own->borders[at + 1] - own->first;
    }
}

/* Machines with fewer entities than there are lanes take turns, so that they do not all fall to
 * lane 0. */
static void share_machine(Warp *warp, uint32_t machine, size_t row_0, uint32_t *next_lane)
{
    uint32_t rows = warp->part->world.tables[machine].count, lanes = warp->lane_count;
    uint32_t first_lane = rows < lanes ? *next_lane : 0;
    *next_lane = rows < lanes ? (*next_lane + rows) % lanes : *next_lane;
    for (size_t i = 0; i < lanes; i++)
        warp->lanes.items[(first_lane + i) % lanes]->stretches[machine] =
            (Stretch){.clocks = warp->clocks + row_0,
                      .stamps = warp->stamps + row_0 + i * STAMPS_APART,
                      .borders = borders_of(warp, machine),
                      .first_lane = first_lane};
}

static bool allocate_shared(Warp *warp, size_t rows)
{
    size_t machines = warp->part->model->schema.machine_count;
    warp->clocks = pages_calloc_huge(rows, sizeof *warp->clocks);
    warp->stamps = pages_calloc_huge(rows, sizeof *warp->stamps);
    warp->borders = allocate_apart(machines * (warp->lane_count + 1), sizeof *warp->borders);
    return warp->clocks && warp->stamps && warp->borders &&
           balance_init(&warp->balance, warp->lane_count);
}

bool warp_share_entities(Warp *warp)
{
    const Partition *part = warp->part;
    size_t spare = 1 + (size_t)warp->lane_count * STAMPS_APART;
    if (!allocate_shared(warp, (size_t)part->world.live + part->machines.count * spare))
        return false;
    uint32_t next_lane = 0;
    for (size_t i = 0, row_0 = 1; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        share_machine(warp, machine, row_0, &next_lane);
        row_0 += spare + part->world.tables[machine].count;
    }
    warp_place_borders(warp);
    for (uint32_t i = 0; i < warp->lane_count; i++)
        take_rows(warp->lanes.items[i]);
    return true;
}

void warp_free_stretches(Warp *warp)
{
    free(warp->clocks);
    free(warp->stamps);
    free(warp->borders);
    warp->clocks = NULL;
    warp->stamps = warp->borders = NULL;
    balance_free(&warp->balance);
}

/* An entity's state lies where every lane can reach it, so only its entries must change hands. */
void warp_follow_borders(const Warp *warp, WarpLane *lane)
{
    if (warp->border_move == BORDERS_GO_BACK) /* The other borders may have spoilt the lookahead. */
        lane->least_remote = TURN_FOREVER;
    take_rows(lane);
    warp_hand_over(lane);
    warp_wait_for_all(warp);
    warp_collect_mail(lane);
}
