/* Greets, and then becomes the command in $THEN, if there is one. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    puts("hello");
    fflush(stdout);
    const char *next = getenv("THEN");
    return next ? execl("/bin/sh", "sh", "-c", next, NULL) : 0;
}
