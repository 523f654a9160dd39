// Counts in two static libraries, each with its own copy of the runtime, and prints their totals.

#include <inttypes.h>
#include <stdio.h>

void count_first(void), count_second(void);
uint64_t total_first(void), total_second(void);

int main(void) {
    // In turns, so that each copy would see what the other left in anything that they shared.
    for (int turn = 0; turn < 1000; turn++) {
        count_first();
        if (turn < 7) {
            count_second();
        }
    }
    printf("%" PRIu64 " and %" PRIu64 "\n", total_first(), total_second());
}
