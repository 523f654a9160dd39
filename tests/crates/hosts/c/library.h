// The functions of ../src/lib.rs.

#include <stdint.h>

void count(uint64_t times);
void count_in_new_scopes(uint64_t times);
uint64_t total(void);
