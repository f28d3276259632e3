/* Spends its time in functions that libm does not export. */
#include "burn.h"

#include <math.h>

int main(void) {
    volatile double sum = 0;
    while (thread_seconds() < 0.2)
        for (int i = 0; i < 100000; i++)
            sum += sin(i);
    return 0;
}
