/* Tables whose cells come from a file. */
#include "compile/table.h"

orr_status read_table_file(Checker *c, const YamlNode *map, DataTable *table)
{
    return refuse(c, map->at, "the table '%s' must be a list, or a list of lists", table->name);
}
