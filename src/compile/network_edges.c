/* A network's edge file, as sorted links with no loops or repeats. */
#include "compile/network.h"

orr_status read_network_edges(Checker *c, const YamlNode *file, uint32_t network,
                              InitialLinks *links)
{
    (void)links;
    return refuse(c, file->at, "the network '%s' cannot be read from a file",
                  c->networks[network].name);
}
