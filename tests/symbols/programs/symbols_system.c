/* Spends its time in libc, in the vDSO and in the stubs that lead there. */
#include "burn.h"

#include <stdlib.h>

int main(void) {
    while (thread_seconds() < 0.3)
        for (int i = 0; i < 10000; i++) {
            void *volatile block = malloc(64);
            free(block);
        }
    while (thread_seconds() < 0.6)
        for (int i = 0; i < 10000; i++)
            time(NULL);
    return 0;
}
