/* Dates and times of day, as ISO 8601 spells them. */
#ifndef ORRERY_INPUT_DATE_H
#define ORRERY_INPUT_DATE_H

#include <stdbool.h>

/* Reads 2024-03-31, which may go on with T or a space, then 14:05, 14:05:30 or 14:05:30.25, and
 * then Z or an offset such as +02:00. Gives the seconds since 1970. With no offset, the time is
 * taken as UTC, so that every day has 24 hours. False for any other text, or a day that does not
 * exist. */
bool date_parse(const char *text, double *seconds);
/* The same, and also the forms that spreadsheets save with the year first: 2024/3/31 9:05. */
bool date_parse_cell(const char *text, double *seconds);

#endif
