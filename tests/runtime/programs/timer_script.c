/* Makes the calls that standard input lists, one a line: OPERATION NAME AMOUNT. The name "-" is a
 * null pointer. Prints the clock before and after each call. */
#include "scenario.h"

#include <errno.h>
#include <nestprof.h>

int main(void) {
    char operation[16], text[64], number[32];
    while (scanf("%15s %63s %31s", operation, text, number) == 3) {
        const char *name = strcmp(text, "-") != 0 ? text : NULL;
        double amount = strtod(number, NULL), before = wall_seconds();
        errno = EDOM;
        if (!strcmp(operation, "begin"))
            nestprof_begin(name);
        else if (!strcmp(operation, "end"))
            nestprof_end(name);
        else if (!strcmp(operation, "enter"))
            nestprof_enter(name ? nestprof_register(name) : (nestprof_timer)amount);
        else if (!strcmp(operation, "leave"))
            nestprof_leave(name ? nestprof_register(name) : (nestprof_timer)amount);
        else if (!strcmp(operation, "push"))
            nestprof_stage_push(name);
        else if (!strcmp(operation, "pop"))
            nestprof_stage_pop();
        else if (!strcmp(operation, "flops"))
            nestprof_add_flops(amount);
        else if (!strcmp(operation, "count"))
            nestprof_count(name, amount);
        else
            while (wall_seconds() < before + amount)
                continue;
        CHECK(errno == EDOM);
        printf("%.9f %.9f\n", before, wall_seconds());
    }
    return 0;
}
