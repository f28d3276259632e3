/* Goes through four stretches, and prints for each the seconds of the run that it surely covers.
 * usage: stretches LAUNCHED [fork|exec|kill], where LAUNCHED is a moment before the run began. */
#include "burn.h"
#include "nestprof.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static double launched, doubt; /* the run began within `doubt` seconds of `launched` */

#define STRETCH(name, step)                                                                        \
    __attribute__((noipa)) static void name(void) {                                                \
        const double start = wall_seconds();                                                       \
        for (int i = 0; i < 15 || wall_seconds() < start + doubt + 0.25; i++)                      \
            (void)(step);                                                                          \
        printf(#name " %f %f\n", start - launched, wall_seconds() - launched - doubt);             \
        fflush(stdout);                                                                            \
    }

STRETCH(early, burn(0.01))
STRETCH(asleep, usleep(30000))
STRETCH(paused, burn(0.002))
STRETCH(late, burn(0.01))

int main(int argc, char **argv) {
    const char *how = argc > 2 ? argv[2] : "";
    launched = strtod(argv[1], NULL);
    doubt = wall_seconds() - launched;
    if (argc > 3) {
        doubt = strtod(argv[3], NULL);
        late();
        return 0;
    }
    nestprof_begin("timer");
    nestprof_end("timer");
    early();
    asleep();
    nestprof_stop();
    paused();
    nestprof_start();
    if (!strcmp(how, "exec")) {
        char text[32];
        snprintf(text, sizeof text, "%f", doubt);
        execl(argv[0], argv[0], argv[1], how, text, (char *)NULL);
    }
    if (!strcmp(how, "fork") && fork())
        wait(NULL);
    else
        late();
    if (!strcmp(how, "kill"))
        raise(SIGKILL);
}
