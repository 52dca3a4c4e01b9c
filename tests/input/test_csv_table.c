#include "base/buffer.h"
#include "input/csv_table.h"
#include "support/suite.h"

static const CsvColumn COLUMNS[] = {{.name = "n"}, {.name = "débit"}, {.name = "N"}};

static orr_status print_rows(CsvTable *table, Buffer *rows, Error *error)
{
    size_t bound = csv_table_row_bound(table);
    for (bool found;;) {
        TRY(csv_table_next(table, &found, error));
        if (!found)
            return ORR_OK;
        ck_assert_uint_gt(bound--, 0);
        for (size_t i = 0; i < LENGTH_OF(COLUMNS); i++) {
            ScalarKind kind = i == 1 ? SCALAR_FLOAT : SCALAR_INT;
            Value value;
            char text[SCALAR_TEXT_SIZE];
            if (!csv_table_has(table, i))
                continue;
            TRY(csv_table_value(table, i, kind, &value, error));
            buffer_format(rows, "%s=%s ", COLUMNS[i].name, scalar_format(kind, value, text));
        }
    }
}

/* Gives the values read, or else the error. */
static const char *read_table(const char *text, bool as_first_release, Error *answer)
{
    Source source = {"t.csv", text, strlen(text)};
    CsvTable *table;
    Buffer rows = {0};
    CsvRequest request = {
        .columns = COLUMNS, .count = LENGTH_OF(COLUMNS), .as_first_release = as_first_release};
    if (csv_table_open(&(CsvFile){.source = &source}, request, &table, answer) == ORR_OK &&
        print_rows(table, &rows, answer) == ORR_OK)
        error_format(answer, "%s", rows.size ? rows.bytes : "");
    csv_table_close(table);
    buffer_free(&rows);
    return answer->text;
}

static const char *const SAME[] = {
    "n,débit\n1000,0.5\n2,1.25\n",
    "\xEF\xBB\xBFn,débit\r\n1000,0.5\r\n2,1.25",
    "n,débit\r1000,0.5\r2,1.25\r",
    "n;débit\n1000;0,5\n2;1,25\n",
    "n;débit\n1000;0.5\n2;1.250\n",
    "n\tdébit\n1000\t0,5\n2\t1,250\n",
    "\"n\",\"débit\"\n\"1000\",\"0,5\"\n\" 2 \", \"1,25\" \n",
    " DÉBIT\xC2\xA0, n \n 5e-1 , 1_000 \n1.25,2.0  \n",
    "\n\nn,débit,,\n\n1e3,.5,,\n,,,\n  \n2,1.25\n\n\n",
    "Flows; by n, \"as measured\n\xE9t\xE9 2024,,\nn,débit\n1000,0.5\n2,1.25\n",
    "sep=;\nn;;\nn;débit\n1000;0,5\n2;1,25\n",
    "n,x-note,débit\n1000,\"two\nlines, \"\"quoted\"\"\",0.5\n2,,1.25\n",
    ",n,débit\n0,1000,0.5\n1,2,1.25\n",
    "n;débit\n1 000;0,5\n2;1,25\n",
    "n;débit\n1\u202F000;0,5\n2;1,25\n",
    "n;débit\n1'000;0.5\n2;1.25\n",
    "n;débit\n1.000,00;0,5\n2;1,25\n",
    "n,débit\n\"1,000.00\",0.5\n2,1.25\n",
};

START_TEST(every_way_of_saving_gives_the_same_values)
{
    Error answer;
    ck_assert_str_eq(read_table(SAME[_i], false, &answer), "n=1000 débit=0.5 n=2 débit=1.25 ");
}

static const struct {
    const char *text, *answer;
} OTHERS[] = {
    {"débit\n0,5\n1,250\n", "débit=0.5 débit=1.25 "},
    {"n;débit\n1;1,250\n", "débit=1.25 "},
    {"N,n\n1,2\n", "n=2 N=1 "},
    {"débit\n1,250\n", "t.csv:2:1: error: '1,250' is ambiguous"},
    {"n;débit\n1.000;0,5\n", "t.csv:2:1: error: '1.000' is ambiguous"},
    {"n,débit\n\"1,000\",0.5\n", "t.csv:2:1: error: '1,000' is ambiguous"},
    {"n;débit\n1;1.250,5\n", "n=1 débit=1250.5 "},
    {"n;débit\n\u22121.234.567;\u22125e\u22121\n", "n=-1234567 débit=-0.5 "},
    {"n;débit\n1,234,567;1,250\n", "t.csv:2:11: error: '1,250' is ambiguous"},
    {"débit\n\u22121,250\n", "'\u22121,250' is ambiguous"},
    {"n;débit\n1,500;2\n", "thousands separator"},
    {"n;débit\n1 25;2\n", "'1 25' in the column 'n' is not a number"},
    {"n;débit\n1 250.000.5;2\n", "is not a number"},
    {"n,débit\n1,0,5\n", "t.csv:2:5: error: this cell has no name in the header; with decimal"},
    {"n,,débit\n1,7,2\n", "t.csv:2:3: error: this cell has no name"},
    {"n,débit\n1,2\n\n3\n", "t.csv:4:1: error: this row has 1 cell, and the header has 2; start "
                            "any line that is no data with #"},
    {"n,débit\n1,\n", "t.csv:2:3: error: the cell for 'débit' is empty"},
    {"n,débit\n1.5,2\n", "t.csv:2:1: error: '1.5' in the column 'n' is not a whole number"},
    {"n,debit\n1,2\n", "t.csv:1:3: error: unknown column 'debit' in the header; did you mean"},
    {"n,d\xE9"
     "bit\n1,2\n",
     "t.csv:1:3: error: this heading is not UTF-8"},
    {"n,n\n1,2\n", "t.csv:1:3: error: duplicate column 'n'"},
    {"1,2\n3,4\n", "t.csv:1:1: error: the file has no header"},
    {"n,débit\n1,\"2\n3,4\n", "t.csv:2:3: error: this quote is never closed"},
    {"n,débit\n1,2\"\n", "t.csv:2:3: error: this cell has a stray quote"},
    {"\n ,\n", "the file is empty"},
};

START_TEST(what_is_unclear_is_refused_with_its_place)
{
    Error answer;
    assert_contains(read_table(OTHERS[_i].text, false, &answer), OTHERS[_i].answer);
}

static const struct {
    const char *text, *then, *now;
} CORRECTED[] = {
    {"n,debit\n1,2\nn,débit\n3,4\n", "n=3 débit=4 ", "t.csv:1:3: error: this header"},
    {"n\n1.000\n950\n", "n=1 n=950 ", "t.csv:2:1: error: '1.000' is ambiguous"},
    {"n\n1\n\"\"\n2\n", "n=1 n=2 ", "t.csv:3:1: error: the cell for 'n' is empty"},
};

START_TEST(stored_work_is_read_as_the_release_that_stored_it_did)
{
    Error answer;
    ck_assert_str_eq(read_table(CORRECTED[_i].text, true, &answer), CORRECTED[_i].then);
    assert_contains(read_table(CORRECTED[_i].text, false, &answer), CORRECTED[_i].now);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_way_of_saving_gives_the_same_values, 0, LENGTH_OF(SAME));
    tcase_add_loop_test(tests, what_is_unclear_is_refused_with_its_place, 0, LENGTH_OF(OTHERS));
    tcase_add_loop_test(tests, stored_work_is_read_as_the_release_that_stored_it_did, 0,
                        LENGTH_OF(CORRECTED));
}
