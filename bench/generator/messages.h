// What a generated rank sends, counted by the MPI shim's own code.
#ifndef NESTPROF_BENCH_GENERATOR_MESSAGES_H
#define NESTPROF_BENCH_GENERATOR_MESSAGES_H

#include <stdbool.h>
#include <stdint.h>

// Each rank sends 4 messages of 8 * (1000 + RANK % 100) bytes to the ranks that are 1, 16 and 256
// before and after it, if they exist. Rank 0 then sends 8 bytes to each other rank, in order.
// False if the arena has no room.
bool messages_write(uint32_t rank, uint32_t ranks);

#endif
