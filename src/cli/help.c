#include "cli/help.h"

#include <string.h>

enum { LABEL_SIZE = 96, LABEL_WIDTH = 28 };

void help_print_program(FILE *stream, const Command *const *commands, size_t count)
{
    (void)fputs("Orrery runs simulation experiments, on a laptop or across a cluster.\n\n"
                "Usage: orrery COMMAND [OPTIONS]\n\nCommands:\n",
                stream);
    for (size_t i = 0; i < count; i++)
        (void)fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n`orrery COMMAND --help` gives a command's options, and `orrery --version` the "
                "version.\n\nExample:\n  orrery run scenarios/sir.yaml --set beta=0.08\n",
                stream);
}

static void print_option(const Option *option)
{
    char label[LABEL_SIZE];
    (void)snprintf(label, sizeof label, "%s%s%s %s", option->alias ? option->alias : "",
                   option->alias ? ", " : "", option->name, option->value ? option->value : "");
    printf("  %-*s %s\n", LABEL_WIDTH, label, option->help);
}

static void print_indented(const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        printf("  %.*s\n", (int)length, lines);
        lines += length + (lines[length] != '\0');
    }
}

void help_print_command(const Command *command, const Option *options, size_t count)
{
    printf("orrery %s: %s\n\nUsage: orrery %s [OPTIONS] %s\n\nOptions:\n", command->name,
           command->summary, command->name, command->operands);
    for (size_t i = 0; i < count; i++)
        print_option(&options[i]);
    print_option(&(Option){.name = "--help", .alias = "-h", .help = "print this help"});
    printf("\nExample:\n");
    print_indented(command->example);
}
